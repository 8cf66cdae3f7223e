"""The `sentifast` command. NumPy and the models are imported lazily, so that `--help` answers at once."""

import click

from sentifast import __version__
from sentifast.cli.commands.analyze import analyze
from sentifast.cli.commands.bench import bench
from sentifast.cli.commands.convert import export, import_, plot
from sentifast.cli.commands.demo import demo
from sentifast.cli.commands.describe import info, similar
from sentifast.cli.commands.evaluate import evaluate
from sentifast.cli.commands.explain import explain
from sentifast.cli.commands.lexicon import lexicon
from sentifast.cli.commands.predict import predict
from sentifast.cli.commands.report import report
from sentifast.cli.commands.terms import terms
from sentifast.cli.commands.train import train
from sentifast.cli.program import Program


@click.group(
    "sentifast",
    cls=Program,
    commands=[
        analyze,
        report,
        train,
        predict,
        evaluate,
        terms,
        explain,
        similar,
        lexicon,
        export,
        import_,
        plot,
        info,
        demo,
        bench,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__)
def main() -> None:
    """Sentiment of texts: ready for English, or learnt from your own as classifiers, word vectors and lexicons.

    \b
      sentifast analyze "I don't like it"
      sentifast analyze reviews.csv --text review -o labelled.csv
      sentifast train reviews.csv --text review --label stars -o model.sf
      sentifast predict model.sf new.csv --text review > labelled.csv
    """
