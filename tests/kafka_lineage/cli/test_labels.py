def owners(cli, url):
    return {node["name"]: node["owner"] for node in cli("graph", url, "--format", "json").json["nodes"]}


def test_the_unowned_report_is_filled_in_and_imported_whole_or_not_at_all(cli, start_server, audit_log, tmp_path):
    url, server = start_server(audit_log, "--data-dir", tmp_path / "data")
    report = cli("report", "unowned", url, "--format", "csv").out
    filled, sheet = report.replace(',"",', ",'@shop/équipe,", 1), tmp_path / "owners.csv"
    sheet.write_text(filled + "ordres,topic,,shop\r\n,,,shop\r\n", encoding="utf-8-sig", newline="")
    refused = cli("labels", "import", sheet, url)
    assert (refused.status, set(owners(cli, url).values())) == (2, {None})
    assert "row 6: no node is called 'topic:ordres'; did you mean topic:orders?" in refused.err
    assert "row 7: it names no node" in refused.err

    sheet.write_text(filled + ",,,shop\r\n", newline="")
    assert (cli("labels", "import", sheet, url).status, set(owners(cli, url).values())) == (2, {None})

    sheet.write_text(filled, encoding="cp1252", newline="")
    assert cli("labels", "import", sheet, url, "--dry-run").out.startswith("Would change 1 node;")
    assert cli("labels", "import", sheet, url).out.startswith("Changed 1 node; 0 had")
    server.kill()
    server.wait()
    url, _ = start_server(audit_log, "--data-dir", tmp_path / "data")
    assert owners(cli, url)["billing"] == "@shop/équipe"
    assert "billing " not in cli("report", "unowned", url).out
