"""The page with what surrounds it in production: a broker and two API processes, a proxy, and a running Flink job."""

import base64
import hashlib
import shutil
import socket
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from demo.flink import ALERTS_TOPIC, JOB_NAME, PAYMENTS_TOPIC
from demo.flink.install import fraud_command, pyflink_variables
from demo.local.process import LOOPBACK, Process, free_port, wait_until_ready
from testbed import estates, traffic
from testbed.audit_load import event
from testbed.pipeline import Pipeline
from testbed.screen import card, drawn, edit_labels, expect_cards, forgive, labels, panel, save_labels

pytestmark = pytest.mark.browser

GROUPS = {"steward": "engineering,stewards", "reader": "engineering", "visitor": "sales"}
NGINX = """
daemon off;
master_process off;
pid {folder}/nginx.pid;
events {{}}
http {{
    access_log off;
    {temporary_folders}
    map $remote_user $groups {{ {groups} }}
    server {{
        listen {address};
        location /lineage/ {{
            auth_basic lineage;
            auth_basic_user_file {folder}/users;
            proxy_pass {upstream};
            proxy_http_version 1.1;
            proxy_set_header Host $http_host;
            proxy_set_header Authorization "";
            proxy_set_header X-Forwarded-User $remote_user;
            proxy_set_header X-Forwarded-Groups $groups;
        }}
    }}
}}
"""


@pytest.mark.long
@pytest.mark.broker
def test_two_people_edit_one_topic_through_two_api_processes(broker, tmp_path, page, open_tab, page_errors):
    with Pipeline(broker, tmp_path) as pipeline:
        pipeline.start("forwarder")
        pipeline.start("aggregator")
        apis = [pipeline.start("api"), pipeline.start("api")]
        pipeline.send([event("User:shop", "shop", "Produce", "orders")])

        def stored(api):
            node = api.passes() and api.get("/api/v1/nodes/topic:orders").json()
            return node and "owner" in node and (node["owner"], node["own_tags"], node["description"])

        def agree_on(*wanted):
            pipeline.wait(lambda: all(stored(api) == wanted for api in apis))

        agree_on(None, [], None)
        first, second = page, open_tab()
        for tab, api in zip((first, second), apis, strict=True):
            tab.goto(f"http://{LOOPBACK}:{api.port}/?node=topic:orders")
            drawn(tab)

        edit_labels(first, owner="team-a")
        edit_labels(second, tags="gold")
        for tab in (first, second):
            panel(tab).get_by_role("button", name="Save").click()
        agree_on("team-a", ["gold"], None)
        for tab in (first, second):
            expect(labels(tab)).to_contain_text("Ownerteam-aTagsgold")

        edit_labels(first, description="Every order")
        edit_labels(second, description="Paid orders")
        save_labels(first)
        agree_on("team-a", ["gold"], "Every order")
        panel(second).get_by_role("button", name="Save").click()
        expect(labels(second).get_by_role("alert")).to_contain_text("TheirsEvery orderYoursPaid orders")
        save_labels(second, "Save mine")
        expect(panel(first)).to_contain_text("Paid orders")
        agree_on("team-a", ["gold"], "Paid orders")
        first.close()
        second.close()
    forgive(page_errors, "412")


@pytest.mark.flink_extra
@pytest.mark.flink
@pytest.mark.broker
def test_an_alert_of_a_running_flink_job_is_followed_to_its_payment(broker, tmp_path, page):
    with Pipeline(broker, tmp_path) as pipeline:
        traces, rest_port = f"{pipeline.audit_topic}-traces", free_port()
        broker.create_topics(PAYMENTS_TOPIC, ALERTS_TOPIC, traces)
        command = fraud_command(broker.bootstrap, f"kafka://{broker.bootstrap}/{traces}", rest_port)
        job = Process("the fraud job", command, tmp_path / "flink.log", env=pyflink_variables())
        try:
            api = pipeline.start("api", trace_topic=traces)

            def alerts():
                reply = api.get("/api/v1/flink/records", job=JOB_NAME, kind="sink", value="card-7")
                return reply is not None and reply.json().get("events")

            wait_until_ready(job.name, alerts, lambda: job.running, job.output)
            page.goto(f"http://{LOOPBACK}:{api.port}/?page=flink")
            page.get_by_role("link", name=JOB_NAME).click()
            card(page, ALERTS_TOPIC).dispatch_event("click")
            page.locator("tbody tr", has_text="card-7").last.get_by_role("link").click()
            sources = panel(page).get_by_role("region", name="Source records")
            expect(sources).to_contain_text("pay-0041")
            expect(sources).not_to_contain_text("card-3")

            page.keyboard.press("Escape")
            card(page, PAYMENTS_TOPIC).dispatch_event("click")
            newest = page.locator("tbody tr").first
            expect(newest).to_contain_text(PAYMENTS_TOPIC)
            expect(newest).not_to_have_text(newest.text_content())
            page.close()
        finally:
            job.stop()


@contextmanager
def signing_on(folder, upstream):
    """nginx at its defaults, buffering included. Everyone's password is their name."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    assert nginx, "install nginx"
    digests = {user: base64.b64encode(hashlib.sha1(user.encode()).digest()).decode() for user in GROUPS}
    (folder / "users").write_text("".join(f"{user}:{{SHA}}{digest}\n" for user, digest in digests.items()))
    port = free_port()
    temporary = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    config = NGINX.format(
        folder=folder,
        temporary_folders=" ".join(f"{name}_temp_path {folder}/{name};" for name in temporary),
        groups=" ".join(f'{user} "{groups}";' for user, groups in GROUPS.items()),
        address=f"{LOOPBACK}:{port}",
        upstream=upstream,
    )
    (folder / "nginx.conf").write_text(config)

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    proxy = Process("nginx", [nginx, "-e", "stderr", "-c", folder / "nginx.conf"], folder / "nginx.log")
    try:
        wait_until_ready("nginx", listens, lambda: proxy.running, proxy.output)
        yield f"http://{LOOPBACK}:{port}/lineage/"
    finally:
        proxy.stop()


@pytest.mark.long
def test_sign_on_behind_nginx_decides_who_reads_and_writes(start_site, tmp_path, open_tab, page_errors):
    rights = {"trusted_proxies": [LOOPBACK], "read_groups": ["engineering"], "write_groups": ["stewards"]}
    site = start_site(traffic.deltas(traffic.shop(estates.now() - 5000)), **rights)
    with signing_on(tmp_path, site.url) as url:
        tabs = {user: open_tab(http_credentials={"username": user, "password": user}) for user in GROUPS}
        steward, reader, visitor = tabs.values()
        for tab in tabs.values():
            tab.goto(url + "?node=topic:orders")
        expect(visitor.get_by_role("main")).to_contain_text("You may not read here")
        assert httpx.get(f"{url}api/v1/graph", timeout=60).status_code == 401

        edit_labels(reader, owner="mine")
        panel(reader).get_by_role("button", name="Save").click()
        expect(labels(reader).get_by_role("alert")).to_contain_text("Not saved. You may not write here")
        panel(reader).get_by_role("button", name="Cancel").click()

        edit_labels(steward, owner="shop")
        save_labels(steward)
        expect(labels(reader)).to_contain_text("Ownershop")
        expect(labels(reader)).to_contain_text("by steward")

        site.publish(traffic.deltas([traffic.read("fraud", "orders", estates.now())], "later"))
        expect_cards(reader, {"checkout", "orders", "billing", "invoices", "fraud"})
        card(reader, "fraud").click()
        assert reader.url.startswith(url + "?node=")
        reader.get_by_role("button", name="Live").click()
        expect(reader.get_by_role("region", name="Server")).to_contain_text("You arereader")
        for tab in tabs.values():
            tab.close()
    forgive(page_errors, "403")
