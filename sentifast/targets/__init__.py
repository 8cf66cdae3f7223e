"""What models learn from and are judged by: labels, ratings, their sides, copies, folds and samples.

Prediction uses the sides, so nothing here imports SciPy or scikit-learn.
"""

from sentifast.targets.cells import label_key, plain
from sentifast.targets.columns import Coded, RowError, check_weights, one_column, read_column, rows_from, split_table
from sentifast.targets.copies import Copies, find_copies, find_copies_in_parts
from sentifast.targets.fingerprints import Fingerprints, hash_texts
from sentifast.targets.labels import LabelBatch, LabelReader, read_labels
from sentifast.targets.rating_reader import RatingReader
from sentifast.targets.ratings import Extremes, Ratings, Scale, check_strays, numbers_of, read_numbers, read_ratings
from sentifast.targets.sampling import StreamSample, choose_folds, rows_by_class, sample_stream, stratified_sample
from sentifast.targets.sides import class_polarities, class_position, class_ratings, find_class, orient
from sentifast.targets.strays import Ends, clip_strays

__all__ = [
    "Coded",
    "Copies",
    "Ends",
    "Extremes",
    "Fingerprints",
    "LabelBatch",
    "LabelReader",
    "RatingReader",
    "Ratings",
    "RowError",
    "Scale",
    "StreamSample",
    "check_strays",
    "check_weights",
    "choose_folds",
    "class_polarities",
    "class_position",
    "class_ratings",
    "clip_strays",
    "find_class",
    "find_copies",
    "find_copies_in_parts",
    "hash_texts",
    "label_key",
    "numbers_of",
    "one_column",
    "orient",
    "plain",
    "read_column",
    "read_labels",
    "read_numbers",
    "read_ratings",
    "rows_by_class",
    "rows_from",
    "sample_stream",
    "split_table",
    "stratified_sample",
]
