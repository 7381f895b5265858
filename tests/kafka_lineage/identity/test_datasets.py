import pytest

from kafka_lineage.identity.datasets import dataset, jdbc_database, location


@pytest.mark.parametrize(
    ("url", "table", "namespace", "name"),
    [
        ("jdbc:postgresql://DB/shop?ssl=true", "orders", "postgres://db:5432", "shop.public.orders"),
        ("jdbc:postgresql://db:6432/shop?currentSchema=sales", "orders", "postgres://db:6432", "shop.sales.orders"),
        ("jdbc:postgresql://b,a:5432/shop", '"Sales"."a.b"', "postgres://a:5432,b:5432", "shop.Sales.a.b"),
        ("jdbc:postgresql://[::1]/shop", "other.s.t", "postgres://[::1]:5432", "other.s.t"),
        ("jdbc:mysql://user:secret@db/shop", "orders", "mysql://db:3306", "shop.orders"),
        ("jdbc:mariadb:replication://db/shop", "pay.outbox", "mysql://db:3306", "pay.outbox"),
        ("jdbc:sqlserver://db;databaseName=shop;encrypt=true", "orders", "mssql://db:1433", "shop.dbo.orders"),
        ("jdbc:sqlserver://;serverName=db;port=1;database=shop", "[s].[t]", "mssql://db:1", "shop.s.t"),
        ("jdbc:jtds:sqlserver://db/shop", "orders", "mssql://db:1433", "shop.dbo.orders"),
        ("jdbc:oracle:thin:u/secret@db:1521/x", "HR.STAFF", "oracle://db:1521", "x.HR.STAFF"),
        ("jdbc:oracle:thin:@//db/x", "STAFF", "oracle://db:1521", "x.STAFF"),
        ("jdbc:oracle:thin:@db:1522:sid", "STAFF", "oracle://db:1522", "sid.STAFF"),
        ("jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=db)(PORT=9))((SERVICE_NAME=x)))", "T", "oracle://db:9", "x.T"),
        ("jdbc:db2://db/shop:currentSchema=S;", "T", "db2://db:50000", "shop.S.T"),
        ("jdbc:snowflake://o-a.snowflakecomputing.com/?db=d&schema=s", "T", "snowflake://o-a", "D.S.T"),
        ("jdbc:sqlite:/data/test.db", "t", "sqlite:/data/test.db", "t"),
    ],
)
def test_a_table_behind_a_jdbc_url(url, table, namespace, name):
    assert jdbc_database(url).table(table) == ("dataset", namespace, name)


@pytest.mark.parametrize("url", ["", "${file:/secrets:url}", "jdbc:postgresql:///shop"])
def test_a_url_that_names_no_server(url):
    assert jdbc_database(url) is None


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (("postgresql://DB", "shop.public.orders"), ("postgres://db:5432", "shop.public.orders")),
        (("sqlserver://db:1433", "a.b.c"), ("mssql://db:1433", "a.b.c")),
        (("s3a://lake", "/topics/orders/"), ("s3://lake", "topics/orders")),
        (("s3://lake/topics", "orders"), ("s3://lake", "topics/orders")),
        (("gs://lake", "/"), ("gs://lake", "/")),
        (("wasbs://box@acme.dfs.core.windows.net", "a"), ("wasbs://box@acme.blob.core.windows.net", "a")),
        (("file://", "/tmp/a"), ("file", "/tmp/a")),
        (("bigquery", "p.d.t"), ("bigquery", "p.d.t")),
    ],
)
def test_spellings_of_one_dataset(given, kept):
    assert dataset(*given)[1:] == kept
    assert dataset(*kept)[1:] == kept


def test_locations():
    assert location("hdfs://nn:8020/base/", "/topics", "a")[1:] == ("hdfs://nn:8020", "/base/topics/a")
    assert location("s3://lake", "", "a")[1:] == ("s3://lake", "a")
    assert location("/tmp/out.txt")[1:] == location("file:///tmp/out.txt")[1:] == ("file", "/tmp/out.txt")
