"""Our ONNX graph beside sentence-transformers' ONNX back end, and our index beside faiss.

    python -m venv VENV && VENV/bin/pip install sentence-transformers==5.1.2 faiss-cpu \\
        transformers==4.57.1 'optimum-onnx[onnxruntime]==0.1.0'
    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/embedding.py VENV [encoder] [neighbours]

The rivals have an environment of their own, as that back end needs an older transformers. Each
contender is a process on one core, timed in processor seconds, and they take turns. Linux only.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

REPEATS = 3
SHORT_TEXTS = 600
LONG_TEXTS = 60
VECTORS = 50_000
# Exact search is run for this many of them.
CHECKED = 5000


def our_encoder():
    from benchwright.embedding import Encoder
    from benchwright.settings import EMBEDDING_MODEL

    return Encoder(EMBEDDING_MODEL).encode


def their_encoder(model, file_name):
    import onnxruntime
    from sentence_transformers import SentenceTransformer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    settings = {"file_name": file_name, "session_options": options}
    encoder = SentenceTransformer(model, backend="onnx", model_kwargs=settings)
    # Small batches need less padding, and are faster here than the default of 32.
    return lambda texts: encoder.encode(texts, batch_size=8, normalize_embeddings=True)


def export_onnx(model, target):
    """Runs in the rivals' environment: the files that their back end reads."""
    from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

    SentenceTransformer(model).save(target)
    exported = SentenceTransformer(target, backend="onnx")
    exported.save_pretrained(target)
    export_dynamic_quantized_onnx_model(exported, "avx512_vnni", target)


def encode(folder, model, file_name):
    """Runs in a contender's process. Without a file's name, the contender is ours."""
    encoder = their_encoder(model, file_name) if file_name else our_encoder()
    encoder(["Warm up."])
    seconds = {"start": time.process_time()}
    vectors = []
    for name, texts in json.loads((folder / "texts.json").read_text()).items():
        start = time.process_time()
        vectors.append(encoder(texts))
        seconds[name] = time.process_time() - start
    return seconds, np.vstack(vectors)


def our_search(vectors, most, floor, probes):
    from curation.dedup.search import neighbours

    rows = np.arange(len(vectors))
    return neighbours(vectors, rows, rows, most=most, floor=floor, probes=probes)


def their_search(vectors, most, floor, probes, kind):
    import faiss

    count, width = vectors.shape
    kind = kind.format(cells=int(2 * count**0.5), half=width // 2)
    index = faiss.index_factory(width, kind, faiss.METRIC_INNER_PRODUCT)
    if kind.startswith("IVF"):
        # As few rounds on as small a sample as ours, which is faster than faiss's defaults.
        cells = faiss.extract_index_ivf(index)
        cells.cp.niter = 4
        cells.cp.max_points_per_centroid = 25
        cells.cp.min_points_per_centroid = 1
        cells.nprobe = probes
    index.train(vectors)
    index.add(vectors)
    scores, others = index.search(vectors, most + 1)
    rows, places = np.nonzero(scores >= floor)
    return rows, others[rows, places]


def search(folder, limits, kind):
    """Runs in a contender's process. Without a kind of faiss index, the contender is ours."""
    __import__("faiss" if kind else "curation.dedup.search")
    vectors = np.load(folder / "vectors.npy")
    start = time.process_time()
    pairs = their_search(vectors, **limits, kind=kind) if kind else our_search(vectors, **limits)
    return {"start": start, "search": time.process_time() - start}, np.array(pairs)


def contend(job, folder, arguments):
    seconds, result = {"encode": encode, "search": search}[job](folder, *arguments)
    np.save(folder / "result.npy", result)
    # Not `getrusage`, whose peak starts at the parent's size.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    print(json.dumps({**seconds, "MB": int(peak) / 1024}))


def race(venv, folder, job, shared, contenders):
    """Each contender's median figures, and its result. The first is ours."""
    figures = {name: defaultdict(list) for name in contenders}
    results = {}
    for _turn in range(REPEATS):
        for name, variant in contenders.items():
            python = venv / "bin/python" if variant else sys.executable
            call = [python, __file__, "--contend", job, folder, json.dumps([shared, variant])]
            output = subprocess.run(call, check=True, stdout=subprocess.PIPE).stdout
            for key, value in json.loads(output.splitlines()[-1]).items():
                figures[name][key].append(value)
            results[name] = np.load(folder / "result.npy")
    medians = {
        name: {key: statistics.median(values) for key, values in measured.items()}
        for name, measured in figures.items()
    }
    return medians, results


def report(name, medians, quality):
    ours = medians["ours"]
    parts = [
        f"{key} {value:.2f} ({value / ours[key]:.1f}x)" for key, value in medians[name].items()
    ]
    print(f"  {name}: {', '.join(parts)}; {quality}", flush=True)


def compare_encoders(venv, folder):
    from public_data import rows

    from benchwright.settings import EMBEDDING_MODEL

    short = [row["question"] for row in rows("queries/short-250k.jsonl.gz")]
    long = [row["prompt"] for row in rows("queries/arena-hard.jsonl")]
    texts = {"short": short[:SHORT_TEXTS], "long": long[:LONG_TEXTS]}
    (folder / "texts.json").write_text(json.dumps(texts))
    contenders = {
        "ours": "",
        "full precision": "onnx/model.onnx",
        "8-bit": "onnx/model_qint8_avx512_vnni.onnx",
    }
    model = venv / "exported"
    if not model.exists():
        call = [venv / "bin/python", __file__, "--export", EMBEDDING_MODEL, model]
        subprocess.run(call, check=True)
    medians, vectors = race(venv, folder, "encode", str(model), contenders)
    print(f"Seconds for {SHORT_TEXTS} short and {LONG_TEXTS} long texts")
    for name in contenders:
        cosines = np.einsum("ij,ij->i", vectors[name], vectors["full precision"])
        report(name, medians, f"cosine {cosines.mean():.4f}, at worst {cosines.min():.4f}")


def compare_indexes(venv, folder):
    from public_data import rows

    from benchwright.embedding import Encoder
    from benchwright.settings import EMBEDDING_MODEL
    from curation.dedup import thresholds
    from curation.dedup.features import LexicalFeatures
    from curation.dedup.folding import tidy
    from curation.dedup.search import neighbours

    texts = [tidy(row["question"]) for row in rows("queries/short-250k.jsonl.gz")[:VECTORS]]
    vectors = LexicalFeatures(texts, Encoder(EMBEDDING_MODEL).table).vectors[np.arange(len(texts))]
    np.save(folder / "vectors.npy", vectors)
    everyone = np.arange(VECTORS)
    checked = everyone[:: VECTORS // CHECKED]
    contenders = {
        "ours": "",
        "IVF": "IVF{cells},Flat",
        "IVF, fast scan": "IVF{cells},PQ{half}x4fs,RFlat",
        "HNSW": "HNSW16",
    }
    usual = thresholds.DEFAULT
    limits = {"most": usual.neighbours, "floor": usual.floor, "probes": usual.probes}
    exact = neighbours(vectors, checked, everyone, **{**limits, "probes": None})
    wanted = set(zip(*exact, strict=True))
    medians, pairs = race(venv, folder, "search", limits, contenders)
    print(f"Seconds to index {VECTORS:,} vectors and find the neighbours of each")
    for name in contenders:
        found = wanted.intersection(zip(*pairs[name], strict=True))
        report(name, medians, f"recall {len(found) / len(wanted):.3f}")


def main():
    if sys.argv[1] == "--contend":
        job, folder, arguments = sys.argv[2:]
        contend(job, Path(folder), json.loads(arguments))
        return
    if sys.argv[1] == "--export":
        export_onnx(*sys.argv[2:])
        return
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    comparisons = {"encoder": compare_encoders, "neighbours": compare_indexes}
    for name in sys.argv[2:] or comparisons:
        with tempfile.TemporaryDirectory() as folder:
            comparisons[name](Path(sys.argv[1]), Path(folder))


if __name__ == "__main__":
    main()
