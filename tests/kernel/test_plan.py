import pytest

from samehand.kernel.plan import MIB, Blocks, task_memory


@pytest.mark.parametrize(
    ("conf", "cores", "heap", "python"),
    [
        ({"spark.master": "local[2]", "spark.driver.memory": "2g"}, 2, 1024, 2048),
        ({"spark.master": "local[*]", "spark.driver.memory": "64G"}, 4, 2048, 2048),
        ({"spark.master": "yarn", "spark.executor.memory": "8g", "spark.executor.cores": "2"}, 40, 2048, 409.6),
        ({"spark.master": "k8s://x", "spark.executor.memoryOverhead": "700"}, 40, 1024, 700),
        (
            {"spark.master": "spark://x", "spark.executor.cores": "4", "spark.executor.pyspark.memory": "2g"},
            8,
            256,
            512,
        ),
    ],
)
def test_a_task_gets_its_share_of_the_executor(conf, cores, heap, python):
    assert task_memory(conf, cores) == pytest.approx((heap * MIB, python * MIB))


def test_less_memory_or_longer_grams_give_smaller_blocks():
    usual = Blocks.within(1024 * MIB, 2048 * MIB, 5)
    for tighter in [(256 * MIB, 2048 * MIB, 5), (1024 * MIB, 600 * MIB, 5), (1024 * MIB, 2048 * MIB, 50)]:
        assert Blocks.within(*tighter).row_characters < usual.row_characters


@pytest.mark.parametrize(
    ("accounts", "characters", "cores", "tasks"),
    [(10, 1_000, 8, 2), (1_000, 3_000_000, 8, 8), (1_000, 9_500_000, 4, 12), (100_000, 150_000, 2, 10)],
)
def test_tasks_fit_their_blocks_and_come_in_whole_waves(accounts, characters, cores, tasks):
    assert Blocks(1_000_000, 100_000, 1, 1).tasks(accounts, characters, 10, cores) == tasks


@pytest.mark.parametrize(
    ("accounts", "k", "tasks", "cores", "pays"),
    [(10**5, 10, 2, 2, True), (10**5, 1000, 2, 2, False), (10**7, 10, 140, 2, False), (10**7, 10, 140, 70, True)],
)
def test_symmetry_is_used_unless_its_shortlists_cost_too_much(accounts, k, tasks, cores, pays):
    assert Blocks(1, 1, 1, 1).symmetry_pays(accounts, k, tasks, cores) == pays
