#!/usr/bin/env bash
# Build sentifast in one unusual way, in a scratch folder, and test the result. docs/platforms.md lists the checks.
# PYTHON must have the `test` and `packaging` extras, except for `newest`, which makes its own environment.
# Arguments after the check's name replace its pytest arguments.
set -euo pipefail
check=${1:?usage: check_build.sh CHECK [PYTEST ARGUMENTS]}
shift
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH SENTIFAST_DATA SENTIFAST_ISA
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
chosen=("$@")

mkdir "$scratch/source"
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --ignore-failed-read -cT - | tar -xC "$scratch/source"
cd "$scratch/source"

compile() { "$python" setup.py --quiet build_ext --inplace >/dev/null; }

compile_kernels() {
    find sentifast -name '*.pyx' -not -path 'sentifast/kernels/*' -not -path 'sentifast/runtime/*' -delete
    compile
}

# run_tests "DEFAULT ARGUMENTS" INTERPRETER...
run_tests() {
    [ ${#chosen[@]} -gt 0 ] || read -ra chosen <<<"$1"
    "${@:2}" -c 'import sentifast; sentifast.show_config()'
    "${@:2}" -m pytest -q -p no:cacheprovider "${chosen[@]}"
}

# install_and_demo REQUIREMENT: in a fresh environment, away from the sources
install_and_demo() {
    cd "$scratch"
    "$python" -m venv venv
    venv/bin/pip install "sentifast[demo] @ $1"
    venv/bin/sentifast info
    venv/bin/sentifast demo
}

check_wheel() {
    "$python" -m build --wheel --outdir "$scratch/built" >/dev/null
    PATH=$(dirname "$python"):$PATH "$python" -m auditwheel repair --wheel-dir "$scratch/repaired" "$scratch"/built/*.whl
    install_and_demo "file://$(echo "$scratch"/repaired/*.whl)"
    echo "On a processor without AVX:"
    old_processor=(qemu-x86_64 -cpu Nehalem venv/bin/python -m sentifast)
    "${old_processor[@]}" info | grep "instruction set: baseline"
    "${old_processor[@]}" demo --reviews 500
}

check_sdist() {
    "$python" -m build --sdist --outdir "$scratch/built" >/dev/null
    install_and_demo "file://$(echo "$scratch"/built/*.tar.gz)"
}

check_git() { install_and_demo "git+file://localhost$checkout"; }

check_clang() {
    CC=clang LDSHARED="clang -shared" compile_kernels
    run_tests tests/kernels "$python"
}

check_no_openmp() {
    mkdir "$scratch/include"
    echo '#error "no OpenMP"' >"$scratch/include/omp.h"
    CPPFLAGS="-I$scratch/include" compile
    "$python" -m sentifast info | grep "kernels run on one thread"
    run_tests tests/kernels "$python"
    "$python" -m sentifast demo --reviews 2000
}

# The AVX-512 variant's lane count and tile shapes, compiled for AVX2 so that any recent x86 processor can test them.
check_lanes16() {
    sed -i 's/target("avx512f,/target("/' sentifast/kernels/dispatch.h
    sed -i 's/ && __builtin_cpu_supports("avx512f")//' sentifast/runtime/platform.h
    CPPFLAGS="-DSF_PORTABLE -Wno-psabi" compile_kernels
    run_tests "tests/kernels -k avx512" "$python"
}

# conda-forge's arm64 Python and PyPI's arm64 wheels run the real tests under qemu. Nothing is installed on the host.
check_aarch64() {
    root=$scratch/arm64
    version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    micromamba create --yes --quiet --no-pyc --prefix "$root" --platform linux-aarch64 \
        --override-channels --channel conda-forge "python=$version"
    "$python" -m pip install --target "$root/packages" --only-binary :all: \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 scikit-learn tqdm pytest hypothesis
    CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" SETUPTOOLS_EXT_SUFFIX=.so \
        CPPFLAGS="-I$root/include/python$version" compile_kernels
    # On the default processor OpenBLAS takes SVE, and the emulated float64 references come out wrong.
    PYTHONPATH=$root/packages run_tests "tests/kernels -k baseline" \
        qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu "$root/bin/python$version"
}

check_oldest() {
    "$python" - >"$scratch/oldest.txt" <<'PYTHON'
import re, tomllib
with open("pyproject.toml", "rb") as file:
    config = tomllib.load(file)
project = config["project"]
for group in (config["build-system"]["requires"], project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        if ">=" in requirement:
            print(re.sub(r"\[.*\]", "", requirement).replace(">=", "=="))
PYTHON
    cat "$scratch/oldest.txt"
    "$python" -m venv "$scratch/venv"
    pip=("$scratch/venv/bin/pip" install --constraint "$scratch/oldest.txt")
    "${pip[@]}" setuptools Cython
    "${pip[@]}" --no-build-isolation --editable '.[test]'
    run_tests tests "$scratch/venv/bin/python"
}

check_newest() {
    micromamba create --yes --quiet --prefix "$scratch/newest" --override-channels --channel conda-forge python pip
    "$scratch/newest/bin/python" --version
    "$scratch/newest/bin/python" -m pip install --editable '.[test]'
    run_tests tests "$scratch/newest/bin/python"
}

check_sanitizers() {
    # A wrapper puts these flags last, where they override setup.py's.
    flags="-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-wrapv -fno-omit-frame-pointer"
    printf '#!/bin/sh\nexec gcc "$@" %s\n' "$flags" >"$scratch/cc"
    chmod +x "$scratch/cc"
    CC=$scratch/cc LDSHARED="$scratch/cc -shared" compile
    # The interpreter keeps memory until it exits, so leak reports would be about it. Its own allocator hides overruns.
    run_tests "tests/kernels tests/text tests/files tests/targets tests/classifier tests/lexicon tests/analysis --capture=sys" \
        env LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" PYTHONMALLOC=malloc \
        ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 "$python"
}

"check_${check//-/_}"
echo "The $check check passed."
