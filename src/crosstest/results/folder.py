"""The layout of a study's folder. With wildcards for names, the same methods give the rules their patterns."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folder:
    root: Path = Path()
    only: frozenset[Path] | None = None  # for a stage that takes a whole folder: the views that its rule declares

    @property
    def study(self) -> Path:
        """The resolved study, frozen at launch."""
        return self.root / "study.json"

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def lock(self) -> Path:
        return self.root / ".held"

    @property
    def work(self) -> Path:
        """Views that pass between rules. All can be rebuilt from the store."""
        return self.root / "work"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def failures(self) -> Path:
        """A file for each job of the last run that failed, with its message."""
        return self.logs / "failures"

    @property
    def spending(self) -> Path:
        """A file for each job that asks a model, with all that it has bought in any run."""
        return self.root / "spending"

    @property
    def finished(self) -> Path:
        """The versions that made the results. It exists only while they are complete for the frozen study."""
        return self.work / "finished.json"

    @property
    def figures(self) -> Path:
        return self.root / "figures"

    @property
    def drawn(self) -> Path:
        """The figures as the report drew them, from which each is copied to `figures`."""
        return self.work / "figures"

    @property
    def typeset(self) -> Path:
        """The same for the LaTeX tables."""
        return self.work / "latex"

    @property
    def own_scores(self) -> Path:
        """The scores that the user's own selectors gave."""
        return self.work / "own_scores.jsonl"

    @property
    def used(self) -> Path:
        """A file for each job, which lists the records of the store that it used."""
        return self.work / "used"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    def table(self, name: str) -> Path:
        return self.root / "tables" / f"{name}.csv"

    def latex(self, name: str) -> Path:
        return self.table(name).with_suffix(".tex")

    def latex_files(self, typeset: str) -> list[Path]:
        """The places of the LaTeX tables that the report wrote into `typeset`."""
        return sorted(self.latex(path.stem) for path in Path(typeset).glob("[!.]*.tex"))

    def claims(self, experiment: str) -> Path:
        """One experiment's rows of tables/claims.csv."""
        return self.work / "claims" / f"{experiment}.csv"

    def source(self, dataset: str) -> Path:
        """Every `Task` of the benchmark, unchecked."""
        return self.view(self._of_dataset(dataset) / "source.jsonl")

    def image(self, dataset: str) -> Path:
        """The inputs of the dataset's images and the sandbox that runs them, as JSON."""
        return self.view(self._of_dataset(dataset) / "image.json")

    def checked(self, dataset: str) -> Path:
        """Every `Task` that the study chose, with its time limit or the reason it was left out."""
        return self.view(self._of_dataset(dataset) / "checked.jsonl")

    def tasks(self, dataset: str) -> Path:
        """Every `Task` kept, with its examples."""
        return self.view(self.root / "tasks" / f"{dataset}.jsonl")

    def replies(self, dataset: str, model: str) -> Path:
        """Every `Sample`, sampled or imported."""
        return self.pair_view(dataset, model, "replies.jsonl")

    def programs(self, dataset: str, model: str) -> Path:
        """A `Program` for each sample of that kind, in the same order."""
        return self.pair_view(dataset, model, "programs.jsonl")

    def suites(self, dataset: str, model: str) -> Path:
        """A `Suite` for each sample of that kind, in the same order."""
        return self.pair_view(dataset, model, "suites.jsonl")

    def shard(self, dataset: str, model: str, shard: int | str, shards: int | str) -> Path:
        """The part of `matrices` for the tasks `[shard::shards]`."""
        return self.pair_view(dataset, model, f"shard-{shard}-of-{shards}.jsonl")

    def matrices(self, dataset: str, model: str) -> Path:
        """A `Matrix` for each seed of each kept task that has programs, in task order."""
        return self.pair_view(dataset, model, "matrices.jsonl")

    def samples(self, dataset: str, model: str) -> Path:
        """Each program with its verdict, for users and other tools."""
        return self.view(self.root / "samples" / dataset / f"{model}.jsonl")

    def usage(self, dataset: str, model: str, stage: str) -> Path:
        """The requests and tokens behind one stage's replies."""
        return self.pair_view(dataset, model, f"{stage}.usage.jsonl")

    def pending(self, dataset: str, model: str, stage: str) -> Path:
        """An upper bound on the requests that a stage has still to make."""
        return self._of_pair(dataset, model) / f"{stage}.pending"

    def pair_view(self, dataset: str, model: str, name: str) -> Path:
        """A view that is kept with the others of one dataset and model."""
        return self.view(self._of_pair(dataset, model) / name)

    def view(self, path: Path) -> Path:
        """Every view's path passes through here, so that a stage cannot read one that its rule does not declare."""
        if self.only is not None and path not in self.only:
            raise LookupError(f"The rule does not declare {path}.")
        return path

    def _of_pair(self, dataset: str, model: str) -> Path:
        return self._of_dataset(dataset) / "models" / model

    def _of_dataset(self, dataset: str) -> Path:
        return self.work / "datasets" / dataset
