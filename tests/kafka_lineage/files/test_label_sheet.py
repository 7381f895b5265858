import pytest

from kafka_lineage.errors import BadInput
from kafka_lineage.files.label_sheet import read_label_sheet

ORDERS = {"node": "topic:orders", "owner": "@shop/finance", "tags": ["pii", "gold"]}


@pytest.mark.parametrize(
    "text",
    [
        'node,owner,tags\ntopic:orders,@shop/finance,"pii, gold"\n',
        "Topic;Team;Tags\r\norders;@shop/finance;pii,gold\r\n;;\r\n",
        'sep=;\rName ;Type;OWNER;Tags;\r orders\xa0;Topic;\'@shop/finance;"pii\ngold";\r',
        'Owners of topics,,\n,,\n"node", "owner", "tags"\ntopic:orders, @shop/finance, pii;gold',
        "\tnode\towner\ttags\tnotes\n1\ttopic:orders\t@shop/finance\tpii, gold\tasked on Monday\n",
    ],
)
def test_the_ways_that_spreadsheets_save(text):
    sheet = read_label_sheet(text)
    assert (list(sheet.edits.values()), sheet.errors) == ([ORDERS], {})


def test_owners_that_look_alike_are_one_or_are_refused():
    sheet = read_label_sheet("node,owner\na,Data\xa0Platform\nb,Data  Platform\nc,Data Platform\x00\n")
    assert ({edit["owner"] for edit in sheet.edits.values()}, list(sheet.errors)) == ({"Data Platform"}, [4])


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    sheet = read_label_sheet(
        'node,owner,description\na,x,"two\nlines"\n\n,x,\nb,#NAME?,\nc,x,one, two\nd,,\ne,' + "x" * 201 + ",\n"
    )
    assert (list(sheet.edits), list(sheet.errors), sheet.blank) == ([2], [4, 5, 6, 8], 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("orders,shop\n", "no row of headings"),
        ("PK\x03\x04\x00", "workbook"),
        ("node,owner,team\n", "two columns give the owner"),
        ("topic,application,owner\n", "could name the node"),
        ('node,owner\na,"shop\nb,risk\n', "row 2 is not valid CSV"),
    ],
)
def test_a_sheet_that_cannot_be_understood(text, cause):
    with pytest.raises(BadInput, match=cause):
        read_label_sheet(text)
