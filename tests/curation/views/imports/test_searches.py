from datetime import date

from curation.discovery.options import Injection, Mining
from curation.jobs import work
from curation.models import Batch, QueueName, Row, State
from grading.core.log import Phase
from grading.core.task import Language
from tests.support.searches import NO_TEST, found, lay_out, skipped


def test_mining_from_the_form_to_the_funnel_and_again(as_admin, monkeypatch, django_assert_max_num_queries):
    leads = (
        *map(skipped, range(10, 17)),
        lambda log: log.note(Phase.SETUP, "Wait", "<Limited>"),
        found(1),
        found(2),
    )
    lay_out(monkeypatch, *leads)
    asked = {"repo": "https://github.com/acme/prices/pull/7", "offline": "1", "since": "2025-06-30"}
    address = as_admin.post("/imports/mine/", asked).url
    assert as_admin.post("/imports/mine/", asked).url == address
    batch = Batch.objects.get()
    assert batch.search == Mining("acme/prices", offline=True, since=date(2025, 6, 30))
    waiting = as_admin.get(address).text
    assert "Waiting for a worker" in waiting
    assert "Searching" not in waiting

    work(QueueName.MINE)
    Row.objects.filter(upstream_id="acme__prices-1").update(state=State.DROPPED, reason="flaky")
    with django_assert_max_num_queries(16):
        page = as_admin.get(address)

    shown = (NO_TEST, "#10 Tidy &lt;b&gt;up", "and 2 more", "Dropped: flaky", "&lt;Limited&gt;", "data-live")
    assert [text for text in shown if text not in page.text] == []
    assert "Exit 0" not in page.text, "a note is no command"
    ((_, _, flaky),) = page.context["fates"].losses
    assert [row.upstream_id for row in as_admin.get(flaky.url).context["page"]] == ["acme__prices-1"]
    assert b"<Limited>" in as_admin.get(f"{address}log.txt").getvalue()
    assert "Git history since 2025-06-30" in as_admin.get("/imports/").text
    assert as_admin.post(f"{address}again/").url != address
    assert Batch.objects.first().search == batch.search


def test_an_injection_is_checked_queued_and_stopped(as_admin):
    refused = as_admin.post("/imports/inject/", {"repo": "../up", "limit": 0, "seed": 1, "commit": "--x"})
    assert (refused.status_code, set(refused.context["form"].errors)) == (400, {"repo", "limit", "commit"})

    asked = {"repo": "acme/prices", "limit": 3, "seed": 1, "commit": "ABCDEF12", "language": "go"}
    address = as_admin.post("/imports/inject/", asked).url
    assert Batch.objects.get().search == Injection("acme/prices", "abcdef12", 1, Language.GO, 3)
    queue = as_admin.get("/dashboard/workers/").context["queue"]
    assert [line.language for line in queue if line.others] == ["go"]

    more = as_admin.get(as_admin.get(address).context["more_url"]).context["form"].initial
    assert more == {"repo": "acme/prices", "limit": "6", "seed": "1", "commit": "abcdef12", "language": "go"}

    assert "admin stopped the search." in as_admin.post(f"{address}stop/", follow=True).text
    assert "nothing to stop" in as_admin.post(f"{address}stop/", follow=True).text
