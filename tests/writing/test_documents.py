import json

import pytest

from examboard.documents.passages import quotes
from support.documents import write_documents
from support.project import Project


@pytest.fixture(scope="module")
def cited(tmp_path_factory, shared_endpoint):
    project = Project.bare(tmp_path_factory.mktemp("cited"), shared_endpoint, sources={"documents": "policies"})
    write_documents(project.folder / "policies")
    project.set_model("birch", sees="nothing")
    return project.build()


@pytest.fixture
def again(cited, endpoint, tmp_path):
    endpoint.calls.clear()
    return cited.copy(tmp_path / "again")


def test_every_readable_document_is_covered_alike_and_cited(cited):
    items = cited.table("labels/items")
    assert items["document"].value_counts().tolist() == [3] * 5
    assert all(quotes(row.quotation, row.passage) for row in items.itertuples())
    german = items[items["document"] == "Hausrat_Komfort.pdf"].iloc[0]
    assert german["question"].startswith("[Hausrat Komfort] Put plainly")
    assert (german["page"], "Schäden durch Leitungswasser" in german["passage"]) == (2, True)
    assert "übernommen" in " ".join(items["passage"])
    assert {"Theft", "Glass", "Luggage"} < set(items["topic"])
    assert list(cited.table("topics/skipped")["document"]) == ["broken.docx", "scan.pdf"]


def test_examiners_see_the_passage_and_a_candidate_only_what_it_may(cited):
    for stage in ("labels", "scores", "comparisons", "answers"):
        for call in cited.table(f"{stage}/calls").query("purpose != 'settle'").itertuples():
            assert ("<passage>" in call.request) == ((stage, call.model) != ("answers", "birch"))
    assert cited.table("ensemble/leaderboard").set_index("model")["sees"].to_dict() == {
        "ash": "passage",
        "birch": "nothing",
        "cedar": "passage",
    }


def test_changing_one_document_regenerates_only_its_items(again, endpoint):
    before = again.table("labels/items").set_index("item_id")["document"]
    (again.folder / "policies/travel.md").write_text(
        "# Luggage\n\nLost luggage is paid for at the price of a new suitcase.\n"
    )
    after = again.build("labels").table("labels/items").set_index("item_id")["document"]
    assert (
        set(before.drop(after.index, errors="ignore"))
        == set(after.drop(before.index, errors="ignore"))
        == {"travel.md"}
    )
    assert all("travel" in call.prompt or call.purpose == "paraphrase" for call in endpoint.calls)


def test_retrieval_finds_a_german_passage_for_an_english_question(again, endpoint):
    def write(call):
        if call.purpose == "write_choice" and "Hundes" in call.prompt:
            draft = json.loads(endpoint.players["ash"].reply(call.purpose, call.messages))
            return json.dumps(draft | {"question": f"What share of a dog's surgery is paid? {draft['question']}"})

    endpoint.intercept = write
    again.set(seed=1, retrieved_passages=1, kinds={"choice": 1})
    again.set_model("birch", sees="retrieved")
    again.build("answers")
    asked = [
        call.prompt
        for call in endpoint.calls
        if call.model == "birch" and "<passage>pets" in call.prompt and not call.purpose
    ]
    assert sum("dog's surgery" in prompt for prompt in asked) == 3
    assert "retrieve" in set(again.table("answers/calls")["purpose"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"quotation": "Floods are covered without limit."}, "bad_quotation"),
        ({"question": "What is covered according to the passage?"}, "not_alone"),
    ],
)
def test_an_item_needs_its_quotation_and_must_stand_alone(again, endpoint, change, reason):
    def write(call):
        if "Question 1, version 1" in call.prompt:
            return json.dumps(json.loads(endpoint.players[call.model].reply(call.purpose, call.messages)) | change)

    endpoint.intercept = write
    again.set(seed=1)
    assert list(again.build("questions").table("questions/rejects")["reason"]) == [reason] * 3


@pytest.mark.parametrize(
    ("quotation", "is_there"),
    [
        ("Die Pflicht der Versicherung", True),
        ("der Ver-sicherung gilt … bis 500 Euro", True),
        ("„gilt ab 1.5 Jahren bis 500 Euro“", True),
        ("gilt ab 15 Jahren", False),
        ("gilt ab 1.5 Jahren bis 50", False),
        ("Die", False),
    ],
)
def test_a_quotation_is_found_through_typesetting_but_not_through_changes(quotation, is_there):
    assert quotes(quotation, "Die Pﬂicht der Versiche-\nrung gilt ab 1.5 Jah\xadren bis 500\xa0Euro.") == is_there


def test_a_folder_without_text_is_refused(project, capsys):
    (project.folder / "scans").mkdir()
    (project.folder / "scans/a.png").write_bytes(b"\x89PNG")
    project.set(sources={"documents": "scans"})
    assert project.stage("topics") == 2
    assert "a.png: it is not PDF" in capsys.readouterr().err
