import pytest

from kafka_lineage.secrets import first_line, strip_url


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("jdbc:postgresql://db/x?password=CANARY", "jdbc:postgresql://db/x"),
        ("jdbc:postgresql://db/x?user=a@b&currentSchema=s&odd=a@CANARY", "jdbc:postgresql://db/x?currentSchema=s"),
        ("jdbc:mysql://u:CANARY@db:3306/x", "jdbc:mysql://db:3306/x"),
        ("jdbc:mysql://u:a/b?c=d@CANARY@db/x", "jdbc:mysql://db/x"),
        ("jdbc:mysql://(host=db,port=1,password=CANARY)/x", "jdbc:mysql://db:1/x"),
        ("jdbc:mysql://address=(host=db)(password=CANARY)/x", "jdbc:mysql://db/x"),
        ("jdbc:oracle:thin:u/CANARY@db:1521/x", "jdbc:oracle:thin:@db:1521/x"),
        ('jdbc:oracle:thin:u/"a@CANARY"@//db/x?password=b@CANARY', "jdbc:oracle:thin:@db:1521/x"),
        ("jdbc:oracle:thin:u/CANARY", "jdbc:oracle:thin:@[hidden]"),
        ("jdbc:sqlserver://db;password={a;database=CANARY};databaseName=x", "jdbc:sqlserver://db;databaseName=x"),
        ("jdbc:sqlserver://db:1;user=a@b;password=c@CANARY", "jdbc:sqlserver://db:1"),
        ("jdbc:db2://db:50000/x:password=CANARY;", "jdbc:db2://db:50000/x"),
        ("jdbc:teradata://db/PASSWORD=CANARY,DATABASE=x", "jdbc:teradata://db?DATABASE=x"),
        ("jdbc:h2:mem:x;PASSWORD=CANARY", "jdbc:h2:mem:x"),
        ("mongodb+srv://u:CANARY@a,b:2/x?authMechanismProperties=T:CANARY", "mongodb+srv://a,b:2/x"),
        ("https://u:CANARY@a:1/CANARY, https://u:CANARY@b:1#CANARY", "https://a:1,https://b:1"),
        ("https://CANARY@a", "https://a"),
        ("https://u:CANARY", "https://[hidden]"),
        ("failover:(tcp://a:1,tcp://b:1)?jms.password=CANARY", "tcp://a:1,tcp://b:1"),
        ("jdbc:postgresql://${HOST:-CANARY}:5432/x", "jdbc:postgresql://${}:5432/x"),
        ("SASL_SSL://a:9093,SASL_SSL://b:9093", "SASL_SSL://a:9093,SASL_SSL://b:9093"),
        ("a:9092, b:9092", "a:9092, b:9092"),
        ("password CANARY", "[hidden]"),
    ],
)
def test_a_url_keeps_only_its_hosts_and_database(url, kept):
    assert strip_url(url) == kept
    assert strip_url(kept) == kept


@pytest.mark.parametrize(
    ("error", "kept"),
    [
        ("No driver for jdbc:mysql://db/x?password=CANARY\n\tat CANARY", "No driver for jdbc:mysql://db/x"),
        ('Bad JAAS near password="a CANARY"; sorry', "Bad JAAS near password=[hidden]; sorry"),
        ("org.postgresql.Error: postgres is refused", "org.postgresql.Error: [hidden] is refused"),
        ("Authorization: Bearer CANARY was refused", "Authorization: [hidden] was refused"),
        ("Invalid value known\nvalue for x", "Invalid value [hidden] for x"),
    ],
)
def test_an_error_keeps_its_first_line_and_no_secret(error, kept):
    assert first_line(error, ["known\nvalue", "postgres"]) == kept
