from curation.models.additions import Addition
from curation.models.batches import Batch
from curation.models.catalogues import Catalogue, CatalogueFile
from curation.models.chats import ChatRecord
from curation.models.grading_runs import GradingRun, Prediction
from curation.models.history import Event
from curation.models.holds import SetupFault
from curation.models.jobs import Job, JobKind, QueueName, Step, WorkerGroup
from curation.models.leads import StoredLead
from curation.models.licences import Licence, LicenceText
from curation.models.pieces import Piece, Upload
from curation.models.policy import Policy
from curation.models.recipes import Recipe, TriedRecipe
from curation.models.releases import FrozenRow, Release
from curation.models.reviews import Cause, Choice, Decision, Reviewer, UnsentNote
from curation.models.revisions import Revision
from curation.models.rows import Counter, Mark, Measurement, Route, Row, State, Submission
from curation.models.sent_forms import SentForm
from curation.models.strength import Strength
from curation.models.suggestions import ModelRequest, Suggestion, SuggestionKind
from curation.models.tokens import Token

__all__ = [
    "Addition",
    "Batch",
    "Catalogue",
    "CatalogueFile",
    "Cause",
    "ChatRecord",
    "Choice",
    "Counter",
    "Decision",
    "Event",
    "FrozenRow",
    "GradingRun",
    "Job",
    "JobKind",
    "Licence",
    "LicenceText",
    "Mark",
    "Measurement",
    "ModelRequest",
    "Piece",
    "Policy",
    "Prediction",
    "QueueName",
    "Recipe",
    "Release",
    "Reviewer",
    "Revision",
    "Route",
    "Row",
    "SentForm",
    "SetupFault",
    "State",
    "Step",
    "StoredLead",
    "Strength",
    "Submission",
    "Suggestion",
    "SuggestionKind",
    "Token",
    "TriedRecipe",
    "UnsentNote",
    "Upload",
    "WorkerGroup",
]
