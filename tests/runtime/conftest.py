import pytest

from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import MARKER, STAGES, published_stages
from samehand.settings import Settings
from samehand.steps.run import Run


@pytest.fixture(scope="session")
def job():
    """A job of two stages that needs no Spark. It returns the names of those that it had to build."""

    def job(out, word, *, extra=False, fail=None, **settings):
        built = []

        def first(stage):
            built.append("first")
            stage.write_text("word.txt", word)
            if extra:
                stage.write_text("extra.txt", word)
            stage.note(f"the word is {word}")
            return {"letters": len(word)}

        def second(stage):
            built.append("second")
            for part in "ab":
                stage.write_bytes(f"table.parquet/part-{part}", earlier.read_bytes("word.txt"))
            if fail:
                raise fail

        with Run("job", out, Settings(**settings)).opened() as run:
            earlier = run.store.stage("first", 1, first, inputs=[word, extra])
            run.outputs.add(earlier, *filter(earlier.has, ["word.txt", "extra.txt"]))
            run.outputs.add(run.store.stage("second", 1, second, needs=[earlier]), "table.parquet")
        return built

    return job


@pytest.fixture(scope="session")
def outputs():
    def outputs(out):
        files = {str(path.relative_to(out)): path for path in out.rglob("*") if path.is_file()}
        return {name: path.read_text() for name, path in files.items() if not name.startswith(("stages", "run.json"))}

    return outputs


@pytest.fixture
def published_stage():
    """Gives the folder of the complete stage of that name behind a folder's outputs."""

    def found(out, name):
        stage = out / STAGES / name / published_stages(LocalPlace(out))[name]
        assert (stage / MARKER).exists()
        return stage

    return found
