"""Runs the experiments that the settings ask for, and turns them into tables, plots and a page."""

import pandas as pd
from matplotlib.figure import Figure

from samehand.classifiers.network import NOT_INSTALLED
from samehand.evaluation import plots
from samehand.evaluation.design import FALSE_PER_TRUE
from samehand.evaluation.folds import FIGURES
from samehand.evaluation.methods import WORDS
from samehand.evaluation.pair_features import CONTEXT, GROUPS, WRITING, of_kinds
from samehand.evaluation.selection import kolmogorov_smirnov
from samehand.report.page import render_page
from samehand.report.plots import svg
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spreadsheet import to_csv
from samehand.steps.study.experiments import Study
from samehand.steps.study.profiles import FOLDS, profile_trials

TRIAL = ["experiment", "classifier", "method", "users", "false_pairs"]
_SWEEPS = ("users", "false_pairs")
OUTPUTS = [
    *(f"{name}.csv" for name in ("table", "sweeps", "folds", "selection", "ranking", "profiles")),
    *(f"{name}.svg" for name in ("ecdf", "users", "false_pairs", "strict", "truth")),
    "report.html",
]
LEFT_OUT = {
    "activity": "hardly any account has times, mentions or hashtags",
    "linguistic": "the posts have no text",
    "network": "hardly any sampled account mentions, answers or reposts another",
}


def results(study: Study, truth: pd.DataFrame | None) -> Stage:
    """Returns the stage that holds those of `OUTPUTS` whose experiments ran."""
    study.check(truth)
    trials = {"table": study.table(), "users": study.users_sweep(), "false_pairs": study.false_pairs_sweep()}
    rankings = {"strict": study.strict()} if study.settings.queries else {}
    if truth is not None:
        rankings["truth"] = study.known_pairs(truth)
    profiled = [profile_trials(study, truth)] if truth is not None and study.ingested.has("profiles.parquet") else []
    trials["profiles"] = [done for done in profiled if done.has(FOLDS)]
    notes = _notes(study, truth)

    def build(stage: Stage) -> None:
        for note in notes:
            stage.note(note)
        folds = _folds(trials)
        means = summarise(folds)
        table = study.paper_pairs.frame("sampled.parquet")
        pairs = table[(table["users"] == study.sizes[0]) & (table["draw"] < FALSE_PER_TRUE * study.sizes[0])]
        tests = kolmogorov_smirnov(pairs[study.paper_pairs.facts["features"]], pairs["linked"].to_numpy())
        tests = tests.sort_values("statistic", ascending=False, kind="stable").rename_axis("feature")
        tests["kept"] = tests["p_value"] <= study.settings.significance
        ranked = {name: done.frame("ranking.parquet") for name, done in rankings.items()}
        ranking = [ranked[name].assign(protocol=name, **done.facts) for name, done in rankings.items()]

        tables = {
            "table": means[means["experiment"] == "table"],
            "sweeps": means[means["experiment"].isin(_SWEEPS)],
            **({"profiles": means[means["experiment"] == "profiles"]} if trials["profiles"] else {}),
            "folds": folds,
            "selection": tests.reset_index(),
            "ranking": pd.concat(ranking) if ranking else pd.DataFrame(columns=["method"]),
        }
        for name, frame in tables.items():
            stage.write_text(f"{name}.csv", to_csv(frame))
        drawn = {name: svg(figure) for name, figure in _figures(pairs, tests, means, ranked).items()}
        for name, markup in drawn.items():
            stage.write_text(f"{name}.svg", markup)
        page = render_page(
            "evaluate.html",
            notes=list(
                dict.fromkeys(
                    note for done in [study.ingested, *rankings.values(), *profiled, stage] for note in done.notes
                )
            ),
            settings=study.settings,
            eligible=len(study.order),
            timed=study.timed,
            users=study.sizes[0],
            table={(row["method"], row["classifier"]): row for row in tables["table"].to_dict("records")},
            classifiers=study.classifiers,
            methods=WORDS,
            rows=list(dict.fromkeys(tables["table"]["method"])),
            tests=tables["selection"].to_dict("records"),
            rankings={name: (done.facts, ranked[name].to_dict("records")) for name, done in rankings.items()},
            profiles=means[means["experiment"] == "profiles"].to_dict("records"),
            plots=drawn,
        )
        stage.write_text("report.html", page)

    needs = [study.paper_pairs, *(done for stages in trials.values() for done in stages), *rankings.values(), *profiled]
    return study.run.store.stage("study", 2, build, needs, [study.settings, notes])


def summarise(folds: pd.DataFrame) -> pd.DataFrame:
    """Returns each trial's mean over its folds, with the standard deviation of their AUC."""
    trials = folds.groupby(TRIAL, sort=False)
    return trials[["features", *FIGURES]].mean().assign(auc_sd=trials["auc"].std(), folds=trials.size()).reset_index()


def _folds(trials: dict[str, list[Stage]]) -> pd.DataFrame:
    columns = [*TRIAL, "repeat", "fold", "features", *FIGURES]
    frames = [done.frame("folds.parquet").assign(experiment=name) for name in trials for done in trials[name]]
    frames = [frame[columns] for frame in frames if len(frame)]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)


def _figures(
    pairs: pd.DataFrame, tests: pd.DataFrame, means: pd.DataFrame, ranked: dict[str, pd.DataFrame]
) -> dict[str, Figure]:
    kinds = (*GROUPS, "text", WRITING, CONTEXT)
    shown = [feature for kind in kinds for feature in of_kinds(tests.index, kind)[: plots.PANELS_A_ROW]]
    sweeps = means[means["experiment"].isin(_SWEEPS)].groupby("experiment")
    return (
        {"ecdf": plots.distributions(pairs, tests.loc[shown])}
        | {varied: plots.sweep(steps, varied) for varied, steps in sweeps}
        | {name: plots.ablation(ranking) for name, ranking in ranked.items()}
    )


def _notes(study: Study, truth: pd.DataFrame | None) -> list[str]:
    settings, features = study.settings, study.paper_pairs.facts["features"]
    notes = [f"{group} features were left out: {LEFT_OUT[group]}." for group in GROUPS if not of_kinds(features, group)]
    if not study.timed and of_kinds(features, "activity"):
        notes.append("the time between posts was left out: the posts have no time.")
    if "linguistic:tree_depth" not in features:
        notes.append("syntax was left out: no parser read these accounts. `samehand models` builds the parsers.")
    if "text:meaning" not in features:
        notes.append("similarity of meaning was left out: too few words recur to train Word2Vec.")
    if max(settings.users) > len(study.order):
        notes.append(f"samples stop at {len(study.order):,} users: no more have {settings.min_posts} posts.")
    if study.ingested.has("profiles.parquet") and truth is None:
        notes.append("profile features were left out: the halves of a split account have none. They need --truth.")
    if "neural" in settings.classifiers and "neural" not in study.classifiers:
        notes.append(f"one classifier was left out. {NOT_INSTALLED}")
    if truth is not None and (absent := truth["same"].sum() - len(study.present(truth))):
        notes.append(f"{absent:,} known pairs were left out: an account has under {settings.min_posts} posts.")
    return notes
