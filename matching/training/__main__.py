"""`python -m matching.training SET...` fits the title matcher's model."""

from pathlib import Path

import click

from matching.training.fitting import invented_lessons, lessons_from, train
from matching.training.labelled_sets import read_labelled_set


@click.command()
@click.argument(
    "sets", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The model file to write.",
)
@click.option(
    "--leave-one-out",
    is_flag=True,
    help="Also write, beside the output, one model without each set: without-NAME.json.",
)
@click.option("--seed", default=0, show_default=True)
def main(sets: tuple[Path, ...], output: Path, leave_one_out: bool, seed: int) -> None:
    """Fit a model on labelled SETS of offers (.json or .json.gz)."""
    lessons, names = invented_lessons(seed), []
    for path in sorted(sets, key=lambda path: path.name):
        try:
            labelled = read_labelled_set(path)
        except (OSError, EOFError, ValueError) as problem:
            raise click.ClickException(f"{path} is not a labelled set: {problem}") from problem
        click.echo(f"{labelled.name}: {len(labelled.records)} offers", err=True)
        lessons += lessons_from(labelled, seed)
        names.append(labelled.name)
    output.parent.mkdir(parents=True, exist_ok=True)
    left_out = {output.with_name(f"without-{name}.json"): name for name in names if leave_one_out}
    for path, name in {output: None, **left_out}.items():
        model = train([lesson for lesson in lessons if lesson.name != name], seed)
        path.write_text(model.to_text(), encoding="utf-8")
        click.echo(f"Wrote {path}", err=True)


if __name__ == "__main__":
    main()
