#!/usr/bin/env bash
# Install gensim, which the tests and benchmarks compare with, for the interpreter given as the argument.
# It has no wheel for Python 3.15, and the C files in its source release are too old. Without them it makes new ones.
set -euo pipefail
pip=("${1:?usage: install_gensim.sh PYTHON}" -m pip --quiet)
"${pip[@]}" install --only-binary gensim 'gensim>=4.4' 2>/dev/null && exit
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${pip[@]}" download --no-deps --no-binary gensim --dest "$scratch" 'gensim>=4.4'
tar -xf "$scratch"/gensim-*.tar.gz -C "$scratch"
find "$scratch" \( -name '*.c' -o -name '*.cpp' \) -delete
# The release lacks the Cython source of its edit distances, which nothing here uses.
sed -i '/fastss/d; /import Levenshtein/d' "$scratch"/gensim-*/{setup.py,gensim/similarities/__init__.py}
"${pip[@]}" install "$scratch"/gensim-*/
