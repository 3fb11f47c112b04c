"""`ctxrewrite study ...`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from ctxrewrite import defaults
from ctxrewrite.cli import exits, options
from ctxrewrite.errors import InputError, SettingError, missing_extra

app = typer.Typer(help="Have people compare two systems' rewrites.", no_args_is_help=True)

_Study = Annotated[str, Argument(metavar="STUDY", help="The file that `study create` made.")]
_Raters = Annotated[list[str], Argument(metavar="RATER...", help="Their names.")]
_CompletionCode = Annotated[str | None, Option(metavar="CODE", help="For raters who finish.")]
_ScreenOutCode = Annotated[str | None, Option(metavar="CODE", help="For those who fail the test.")]


@app.command()
def create(
    table: Annotated[str, Argument(metavar="TABLE", help="Rewrites by two or more systems.")],
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="Such as study.db.")],
    systems: Annotated[
        str | None, Option(metavar="A,B", help="[the only two, or contextual,non-contextual]")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="How many pairs. [all]")] = None,
    pick: Annotated[
        str, Option(metavar="HOW", help="strongest (source style in each direction) or random.")
    ] = "strongest",
    seed: options.Seed = 0,
    raters_per_pair: Annotated[int, Option(metavar="N")] = defaults.RATERS_PER_PAIR,
    pairs_per_rater: Annotated[
        int | None, Option(metavar="N", help="The most for one person. [no limit]")
    ] = None,
    qualification: Annotated[
        str | None, Option(metavar="TABLE", help="Your own test pairs, or `none`.")
    ] = None,
    completion_code: _CompletionCode = None,
    screen_out_code: _ScreenOutCode = None,
    consent: Annotated[
        str | None, Option(metavar="FILE", help="Your own words for the consent form.")
    ] = None,
    to: options.To = None,
    styles: options.Styles = None,
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Choose pairs of rewrites, and save them as a study."""
    from ctxrewrite import create_study, read_table
    from ctxrewrite.cli.display import say
    from ctxrewrite.cli.progress import showing_progress
    from ctxrewrite.study.questions import TRIAL_COLUMNS
    from ctxrewrite.tables import Rows
    from ctxrewrite.tables.files import InputFile

    mapped = options.named_values("--column", columns)
    trials: Rows | bool = qualification != "none"
    if qualification and trials:
        trials = read_table(qualification, encoding=encoding, extra_columns=TRIAL_COLUMNS)
    with showing_progress() as on_progress:
        study = create_study(
            read_table(table, columns=mapped, format=input_format, encoding=encoding),
            output,
            systems=systems or (),
            to=to,
            sample=sample,
            pick=pick,
            seed=seed,
            raters_per_pair=raters_per_pair,
            pairs_per_rater=pairs_per_rater,
            qualification=trials,
            completion_code=completion_code,
            screen_out_code=screen_out_code,
            consent=InputFile(consent, encoding).read_text() if consent else None,
            styles=styles or (),
            on_progress=on_progress,
        )
    with study:
        alike = sum(pair.rewrite_a == pair.rewrite_b for pair in study.pairs.values())
        say(
            f"{output} has {len(study.pairs):,} pairs of {study.settings.system_a} and "
            f"{study.settings.system_b}; in {alike:,} the two rewrites are the same."
        )
    if study.faults:
        raise Exit(exits.SOME_ROWS_FAILED)


@app.command()
def serve(
    path: _Study,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N")] = 8000,
    completion_code: _CompletionCode = None,
    screen_out_code: _ScreenOutCode = None,
) -> None:
    """Serve the rating site, and print the links for raters and for you. Codes are stored."""
    from ctxrewrite import Study
    from ctxrewrite.study import prolific

    try:
        from ctxrewrite.web.listening import address_of, reserve, server_for
        from ctxrewrite.web.rating_site import create_rating_site
    except ImportError as error:
        raise missing_extra("serve", "the rating site") from error

    with Study(path) as study, reserve(host, port, study.settings.invitation) as listener:
        study.set_codes(completion_code=completion_code, screen_out_code=screen_out_code)
        link = f"{address_of(listener)}/join/{study.settings.invitation}"
        typer.echo(f"For raters: {link}")
        typer.echo(f"For you alone: {address_of(listener)}/owner/{study.settings.owner_token}")
        typer.echo(f"For Prolific: {link}?{prolific.PARAMETER}")
        server_for(create_rating_site(study)).run([listener])


@app.command()
def export(
    path: _Study,
    output: options.Output = "-",
    mturk: Annotated[
        str | None, Option(metavar="FOLDER", help="Write a Mechanical Turk batch instead.")
    ] = None,
    output_format: options.OutputFormat = None,
) -> None:
    """Write the judgments so far, or a batch for Mechanical Turk."""
    from ctxrewrite import Study, export_mturk
    from ctxrewrite.cli.display import say
    from ctxrewrite.tables.writing import Destination

    if mturk and output != "-":
        raise SettingError("--mturk names the folder to write; leave out -o")
    with Study(path) as study:
        if mturk:
            export_mturk(study, mturk)
            count = study.settings.raters_per_pair
            say(
                f"Wrote batch.csv and template.html in {mturk}. Ask for {count} assignments a task."
            )
            say("The batch has no qualification test; set one up on Mechanical Turk.")
        elif judgments := study.judgments():
            Destination.of(output, output_format, [path]).write(judgments)
            say(f"Wrote {len(judgments):,} judgments.")
        else:
            raise InputError(f"{path} has no judgments yet; serve it, or import some")


@app.command("import")
def import_(
    path: _Study,
    table: Annotated[str, Argument(metavar="TABLE", help="Judgments, or Mechanical Turk results.")],
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Add judgments that were collected elsewhere."""
    from ctxrewrite import Study, import_judgments
    from ctxrewrite.cli.display import say
    from ctxrewrite.cli.inputs import scores_in

    rows = scores_in(
        table, columns, input_format, encoding, ["WorkerId", "Input.pair", "simulated"]
    )
    with Study(path) as study:
        imported = import_judgments(study, rows)
    say(f"Added {imported.added:,} judgments; the study already had {imported.known:,}.")
    if imported.rejected:
        say(f"{imported.rejected:,} are of rejected work, and do not count.")
    if imported.left_out:
        raise Exit(exits.SOME_ROWS_FAILED)


@app.command()
def raters(
    path: _Study, output: options.Output = "-", output_format: options.OutputFormat = None
) -> None:
    """List who finished, was screened out or is excluded, and how much each did."""
    from ctxrewrite import Study
    from ctxrewrite.tables.writing import Destination

    with Study(path) as study:
        if not (rows := study.raters()):
            raise InputError(f"{path} has no raters yet; serve it, or import some judgments")
        Destination.of(output, output_format, [path]).write(rows)


@app.command()
def exclude(path: _Study, raters: _Raters) -> None:
    """Stop counting some raters' judgments, and return their pairs to the pool."""
    from ctxrewrite import Study
    from ctxrewrite.cli.display import say

    with Study(path) as study:
        say(f"Excluded {', '.join(raters)}, who had rated {study.exclude(*raters):,} pairs.")


@app.command()
def reinstate(path: _Study, raters: _Raters) -> None:
    """Undo an exclusion."""
    from ctxrewrite import Study
    from ctxrewrite.cli.display import say

    with Study(path) as study:
        say(f"Reinstated {', '.join(raters)}; {study.reinstate(*raters):,} pairs count again.")


@app.command()
def analyze(
    table: Annotated[str, Argument(metavar="TABLE", help="Judgments, or a study itself.")],
    output: options.Output = "-",
    raters_output: Annotated[
        str | None, Option(metavar="FILE", help="Also write a row for each rater.")
    ] = None,
    columns: options.Columns = None,
    input_format: options.InputFormat = None,
    output_format: options.OutputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Find which system won, how well raters agree, and how each of them worked."""
    from ctxrewrite import analyze_judgments, analyze_raters
    from ctxrewrite.cli.inputs import judgments_in
    from ctxrewrite.cli.judged import show_preferences, show_raters
    from ctxrewrite.tables.writing import Destination

    if raters_output and _is_one_file(raters_output, output):
        raise SettingError("-o and --raters-output are the same; give each its own file")
    destination = Destination.of(output, output_format, [table])
    judgments = judgments_in(table, columns, input_format, encoding)
    preferences, of_raters = analyze_judgments(judgments), analyze_raters(judgments)
    if raters_output:
        Destination.of(raters_output, inputs=[table]).write(of_raters)
    destination.write(preferences)
    show_preferences(preferences)
    show_raters(of_raters)
    if judgments.faults:
        raise Exit(exits.SOME_ROWS_FAILED)


def _is_one_file(one: str, other: str) -> bool:
    first, second = Path(one).resolve(), Path(other).resolve()
    return first == second or (first.exists() and second.exists() and first.samefile(second))
