import numpy as np
import pandas as pd
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist

import explorer as ex
from tests.distances.conic import least_objective

POINTS = np.random.default_rng(0).normal(size=(25, 2))
EXACT = ex.Dissimilarities(cdist(POINTS, POINTS, "sqeuclidean"))
NOISY = EXACT.degraded(noise=0.2, missing=0.3)


@pytest.mark.parametrize("lam", [0.1, 2, 9])
def test_the_objective_is_within_its_stated_gap_of_clarabels(lam):
    data = NOISY.select(np.arange(16))
    result = ex.embed(data, lam=lam)
    reached = result.error() * len(data.pairs()[2]) + lam * result.eigenvalues.sum()
    assert result.gap <= 1e-3
    assert -1e-6 <= 1 - least_objective(data, lam) / reached <= result.gap + 1e-5


def test_the_path_is_as_exact_between_and_beyond_its_steps():
    data = NOISY.select(np.arange(12))
    path = ex.embedding_path(data)
    for lam in (path.lams[0] / 2, 0.9, path.lams[9]):
        result = path.at(lam)
        reached = result.error() * len(data.pairs()[2]) + lam * result.eigenvalues.sum()
        assert -1e-6 <= 1 - least_objective(data, lam) / reached <= result.gap + 1e-5 <= 1.01e-3


@pytest.mark.parametrize("decimals", [3, 4])
def test_rounded_distances_converge_at_every_lam(decimals):
    data = ex.Dissimilarities(cdist(POINTS[:12], POINTS[:12]).round(decimals)).squared()
    path = ex.embedding_path(data)
    for result in ex.embed(data, lam=0.01), ex.embed(data, lam=path.lams[0]), path.at(0.1), path.at(0.5):
        reached = result.error() * len(data.pairs()[2]) + result.lam * result.eigenvalues.sum()
        assert -1e-5 <= 1 - least_objective(data, result.lam) / reached <= result.gap + 1e-5 <= 1.01e-3


@pytest.mark.parametrize("n", [8, 22])
def test_pairs_that_can_all_be_fitted_exactly_converge_at_a_small_lam(n):
    """Points in many dimensions stay Euclidean under a little noise, and only the unmeasured pairs are left to move."""
    points = np.random.default_rng(n).normal(size=(n, 200))
    data = ex.squared_distances(points).degraded(noise=0.05, missing=0.1)
    result = ex.embed(data, lam=0.006 * data.degree)
    reached = result.error() * data.pair_count + result.lam * result.eigenvalues.sum()
    assert -1e-5 <= 1 - least_objective(data, result.lam) / reached <= result.gap + 1e-5 <= 1.01e-3


def test_only_the_lam_asked_for_must_converge(monkeypatch):
    monkeypatch.setattr("explorer.stats.distances.splitting.MOST_STEPS", 40)
    data = ex.Dissimilarities(cdist(POINTS[:12], POINTS[:12]).round(4)).squared()
    path = ex.embedding_path(data)
    assert path.at(2).gap <= 1e-3
    with pytest.raises(ex.InputError, match=r"did not converge at λ = 0\.07:"):
        path.at(0.07)


def test_points_come_back_from_incomplete_distances_despite_gross_errors():
    values = EXACT.degraded(missing=0.25).values.copy()
    values[[0, 1, 5, 9], [1, 0, 9, 5]] = 60
    result = ex.embed(values)
    assert result.dimension == 2
    assert result.lam == result.tuning.lam
    assert procrustes(POINTS, result.coordinates[:, :2])[2] < 1e-3
    assert result.error(EXACT) < 0.03


def test_the_trace_falls_with_lambda_until_everything_collapses():
    traces = [ex.embed(NOISY, lam=lam).eigenvalues.sum() for lam in (0.3, 3, 10, 16)]
    assert traces == sorted(traces, reverse=True)
    with pytest.raises(ex.InputError, match="fall on one point"):
        ex.embed(EXACT, lam=25.5)  # the complete graph's Laplacian has the eigenvalue n


def test_the_unit_changes_nothing():
    usual, scaled = ex.embed(NOISY), ex.embed(NOISY.values * 1e8)
    assert scaled.lam == usual.lam
    np.testing.assert_allclose(scaled.kernel / 1e8, usual.kernel, atol=0.02)


def test_a_new_object_lands_where_it_belongs():
    rest = ex.embed(EXACT.without(24), lam=1)
    placed = rest.place(np.r_[EXACT.values[24, :12], np.full(12, np.nan)])
    np.testing.assert_allclose(
        ((rest.coordinates - placed) ** 2).sum(axis=1), EXACT.values[24, :24], atol=0.03
    )
    np.testing.assert_allclose(rest.place(dict(enumerate(EXACT.values[24, :12], 1))), placed)
    for bad, words in (
        ([1, 2], "needs 24"),
        (np.full(24, np.nan), "not all missing"),
        ({"q": 1}, "no object"),
    ):
        with pytest.raises(ex.InputError, match=words):
            rest.place(bad)


def test_degrees_of_relationship():
    family = ex.simulate_pedigree()
    degree = family.dissimilarities.values
    # Person 3 is the child of 1, the sibling of 14 and the parent of 5; 16 is the child of 14; 4 married in.
    assert [degree[2, 0], degree[2, 13], degree[4, 13], degree[4, 15], degree[2, 3]] == [1, 1, 2, 3, 6]
    assert (family.female[family.parents[family.parents[:, 0] >= 0]].sum(axis=1) == 1).all()


SQUARE = np.array([[0, 1, 4, 9], [1, 0, np.nan, 4], [4, np.nan, 0, 1], [9, 4, 1, 0]])


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c,d\na,0,1,4,9\nb,1,0,,4\nc,4,,0,1\nd,9,4,1,0\n",
        "a,b,c,d\n0,1,4,9\n1,0,NA,4\n4,NA,0,1\n9,4,1,0\n",
        "name,a,b,c,d\na,,,,\nb,1,,,\nc,4,,,\nd,9,4,1,\n",
        "name,a,b,c,d\na,0,0,0,0\nb,1,0,0,0\nc,4,,0,0\nd,9,4,1,0\n",
        "name,d,c,b,a,kind\na,9,4,1,0,x\nb,4,,0,1,x\nc,1,0,,4,y\nd,0,1,4,9,y\n",
        "id,1,2,3,4\n1,0,1,4,9\n2,1,0,,4\n3,4,,0,1\n4,9,4,1,0\n",
        '"","V1","V2","V3","V4"\n"1",0,1,4,9\n"2",1,0,NA,4\n"3",4,NA,0,1\n"4",9,4,1,0\n',
        "from,to,d\na,b,0.5\nb,a,1.5\na,c,4\na,d,9\nb,d,4\nd,c,1\n",
        "0,1,4,9\n1,0,,4\n4,,0,1\n9,4,1,0\n",
    ],
)
def test_a_matrix_as_people_save_it(text, tmp_path):
    (path := tmp_path / "matrix.csv").write_text(text)
    np.testing.assert_array_equal(ex.Dissimilarities(ex.read_table(path)).values, SQUARE)


def test_a_data_frame_keeps_its_names():
    names = list("wxyz")
    frame = pd.DataFrame(SQUARE, names, names)
    for table in (frame, frame[names[::-1]]):
        data = ex.Dissimilarities(table)
        assert data.ids.tolist() == names
        np.testing.assert_array_equal(data.values, SQUARE)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.ones((3, 3)), "similarities"),
        (-SQUARE, "negative"),
        (np.zeros((3, 4)), "square"),
        (np.zeros((4, 4)), "Every dissimilarity is 0"),
        (
            np.where(np.kron(np.eye(2), np.ones((2, 2))), SQUARE, np.nan),
            "No chain of measured pairs links 1 to 3",
        ),
        (1 - np.eye(301), "At most 300"),
        (ex.load_table("iris"), "150 rows and 5 columns"),
    ],
)
def test_bad_input_gets_a_sentence(values, words):
    with pytest.raises(ex.InputError, match=words):
        ex.embed(values)


def test_the_smallest_problem():
    assert ex.embed([[0, 1, 4], [1, 0, 1], [4, 1, 0]]).error() < 0.01
