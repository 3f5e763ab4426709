"""The words by which runs are found to be alike."""

from dataclasses import fields

from curation.models.grading_runs import Prompting
from curation.predicting.prompter import BM25, PromptOptions
from curation.predicting.settings import AgentLimits, Settings


def test_runs_that_were_asked_differently_are_described_differently():
    every = [
        Settings("m"),
        Settings("m", parameters={"temperature": 0}),
        Settings("m", PromptOptions(context=BM25)),
        Settings("m", PromptOptions(context=BM25, bm25_characters=9)),
        Settings("m", agent=AgentLimits()),
        *(Settings("m", agent=AgentLimits(**{limit.name: 9})) for limit in fields(AgentLimits)),
    ]

    assert len({str(Prompting(1, each.recorded)) for each in every}) == len(every)
