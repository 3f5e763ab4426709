"""What a kind of suggestion must say of itself, and what it is given to work with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from curation.actions.history import record
from curation.actions.row_states import current_row
from curation.actions.suggestions.asking import ask
from curation.models import Event, Job, JobKind, Row, Suggestion, SuggestionKind
from curation.queue.claims import finishing
from curation.queue.controls import enqueue
from curation.sources.checks import storable
from curation.suggesting.questions import Question

T = TypeVar("T")


@dataclass(frozen=True)
class Work:
    """A suggestion while its job runs. Its `row` and `revision` are as they were when the job began."""

    job: Job
    suggestion: Suggestion
    # Called last in the transaction that ends the job.
    then: Callable[[Row], None] = lambda row: None

    def ask(self, question: Question[T]) -> T:
        """As often as needed. Whatever it raises may be left to end the suggestion."""
        return ask(self.job, self.suggestion, question)

    @contextmanager
    def ending(
        self, result: object, sentence: str, status: Suggestion.Status = Suggestion.Status.DONE
    ) -> Iterator[Row]:
        """The transaction that ends the job. It yields the row as it is now, which may have changed."""
        with finishing(self.job):
            self.suggestion.result = result
            conclude(self.suggestion, status, sentence)
            yield (row := current_row(self.suggestion.row_id))
            self.then(row)


@dataclass(frozen=True)
class Use:
    # Why a row does not suit, as a phrase such as "no issue text"; empty if it does. Asked of thousands.
    obstacle: Callable[[Row], str]
    # The first question about a row that suits. Admins are shown it, so `run` must ask the same.
    question: Callable[[Row], Question[Any]]
    # Asks, checks the reply, and stores it through `Work.ending`. It raises BadReply to refuse one.
    run: Callable[[Work], None]
    # For admins: what it sends, to follow "It sends".
    sends: str
    most_requests: int = 1
    # Why a row that suits is not worth asking about, unless somebody names it.
    bulk_obstacle: Callable[[Row], str] = lambda row: ""
    # Whether asking again about the same revision can give anything new.
    repeatable: bool = False
    # If admins may have it asked automatically: the words for that choice, and which suitable rows get it.
    automatic_label: str = ""
    is_due: Callable[[Row], bool] = lambda row: True


def conclude(suggestion: Suggestion, status: Suggestion.Status, sentence: str) -> None:
    """Saves the suggestion, and says in the row's history what came of it. Call it within a transaction."""
    suggestion.status, suggestion.sentence = status, storable(sentence)
    suggestion.save()
    asked = f"Asked the model {suggestion.model_name} for {SuggestionKind(suggestion.kind).phrase}."
    record(suggestion.row, suggestion.requested_by, Event.Kind.SUGGESTED, f"{asked} {sentence}")


def ask_again(suggestion: Suggestion) -> None:
    """Saves it and gives it another job, whose `run` finds its `result`. Call it within a transaction."""
    suggestion.status, suggestion.sentence = Suggestion.Status.ASKING, ""
    suggestion.save()
    enqueue(JobKind.SUGGEST, [suggestion.pk])
