"""The `spacy-quore` command."""

import typer

from .bundle import bundle, calibrate
from .chinese_corpora import convert_chinese
from .convert import convert
from .corpus import augment, convert_labelled, fetch
from .distil import distil, label, student
from .errors import with_plain_errors
from .evaluate import evaluate
from .experiments import experiment, report_experiments, score_queries
from .extract import ExtractCommand, extract
from .fine_tune import fine_tune
from .implicit import convert_implicit, evaluate_implicit
from .paper_corpora import add_negatives, convert_paper
from .questions import questions
from .report import report_scores
from .sizes import train

app = typer.Typer(
    help="Open relation extraction for spaCy.", no_args_is_help=True, add_completion=False
)
app.command(cls=ExtractCommand)(with_plain_errors(extract))
for command in (convert, fine_tune, questions):
    app.command()(with_plain_errors(command))
for step in (
    fetch,
    convert_labelled,
    convert_implicit,
    convert_chinese,
    convert_paper,
    augment,
    add_negatives,
    train,
    student,
    label,
    distil,
    calibrate,
    bundle,
    evaluate,
    evaluate_implicit,
    report_scores,
    experiment,
    report_experiments,
    score_queries,
):
    app.command(rich_help_panel="Steps of project.yml")(with_plain_errors(step))
