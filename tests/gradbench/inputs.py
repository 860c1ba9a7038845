"""Small inputs for the evals whose inputs have many parts."""
import random


def draw(generator, size, *inner):
    return [draw(generator, *inner) if inner else generator.uniform(-1, 1) for _ in range(size)]


def mixture(d=3, k=2, n=11):
    generator = random.Random(1)
    return {"d": d, "k": k, "n": n, "m": 2, "gamma": 1.5, "x": draw(generator, n, d), "alpha": draw(generator, k),
            "mu": draw(generator, k, d), "q": draw(generator, k, d), "l": draw(generator, k, d * (d - 1) // 2)}


def network(layers=2, width=5, length=6):
    generator = random.Random(2)
    return {"main_params": draw(generator, 2 * layers, 4 * width), "extra_params": draw(generator, 3, width),
            "state": draw(generator, 2 * layers, width), "sequence": draw(generator, length, width)}


def bundle():
    generator = random.Random(3)
    return {"n": 2, "m": 3, "p": 5, "cam": draw(generator, 11), "x": [0.5, 0.2, 4], "w": 0.7, "feat": [0.1, -0.3]}


def shift(x, y, z):
    return [[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, z], [0, 0, 0, 1]]


def hand(has_barycentric):
    """Five straight fingers along y, with bones of length one. Vertex v lies at the far end of bone v."""
    generator = random.Random(4)
    bones = range(21)
    depths = [0] + [1, 2, 3, 4] * 5
    model = {"bone_count": 21, "is_mirrored": False, "triangles": [[4, 8, 12], [16, 20, 0]],
             "parents": [b - 1 if depths[b] != 1 else 0 for b in bones],
             "base_relatives": [shift(0, min(b, 1), 0) for b in bones],
             "inverse_base_absolutes": [shift(0, -depth, 0) for depth in depths],
             "base_positions": [[0, depth + 1, 0, 1] for depth in depths],
             "weights": [[float(b == v) for b in bones] for v in bones]}
    matches = [0, 1, 1] if has_barycentric else [4, 8, 12, 16, 20]
    return {"theta": draw(generator, 26), "us": draw(generator, len(matches), 2) if has_barycentric else [],
            "data": {"model": model, "correspondences": matches, "points": draw(generator, len(matches), 3)}}
