import numpy as np
import pandas as pd

from samehand.evaluation.folds import Trial, run_fold
from samehand.evaluation.methods import WITH_PROFILES
from samehand.evaluation.profile_features import profile_features


def test_the_classifiers_learn_from_profiles_and_from_names_only_when_asked():
    rng, people = np.random.default_rng(0), range(20)
    words = ["".join(rng.choice(list("abcdefghijklmnop"), 20)) for _ in people]
    told = {f"{side}{n}": {"bio": words[n] + side, "user_name": words[n]} for side in "ab" for n in people}
    profiles = pd.DataFrame.from_dict(told, "index").assign(**{"profile:followers": range(40)})
    pairs = pd.DataFrame([(f"a{m}", f"b{n}", m == n) for m in people for n in people[:10]])
    pairs.columns = ["account_a", "account_b", "linked"]

    features = profile_features(pairs, profiles, names=False)
    assert features["profile:followers"][:2].tolist() == [20, 21]
    assert features["profile:like_user_name"].isna().all()
    assert (profile_features(pairs, profiles, names=True)["profile:like_user_name"] == 1).equals(pairs.linked)

    table = features.assign(**{"linked": pairs.linked, "text:meaning": rng.random(len(pairs))})
    rows = run_fold(table, Trial("c45", tuple(WITH_PROFILES), 10, 190, 2, 1, 0.05, 0), 0)
    auc = {row["method"]: row["auc"] for row in rows}
    assert auc["profile"] == auc["combined_text_profile"] == 1 > auc["combined_text"]
