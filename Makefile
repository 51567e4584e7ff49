# Each target installs the Debian packages that it needs. Downloads and caches go to CACHE.

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/calllog
PYTHON := python$(file <.python-version)
VENV := $(CACHE)/venv
PYTEST := $(VENV)/bin/pytest
# Tests mostly wait, so more of them run at once than there are cores.
WORKERS ?= 6
SYSTEM_TESTS := $(PYTEST) --numprocesses=$(WORKERS) --dist=loadgroup --durations=5
UNIT_TESTS := ctest --parallel $(WORKERS) --timeout 300 --no-tests=error --progress --output-on-failure --test-dir
# Downloads overlap with compiling, and the linters with the system tests. The unit tests do not: they are
# CPU-bound, and would delay the servers past the system tests' timeouts.
PARALLEL_MAKE := $(MAKE) --no-print-directory --jobs --output-sync=target
# These libraries and their tests start no thread, so ThreadSanitizer can find nothing in them.
SINGLE_THREADED := rowkey|record|follower|generator
LIBRDKAFKA := $(CACHE)/librdkafka-2.8
FUZZ_SECONDS ?= 300
BENCH ?= write periods latency bulk read ship report spark web shapes

# Lets a clone in another folder reuse compiled objects.
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
# ccache needs these to store a precompiled header, whose source CMake has just written.
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_ctime,include_file_mtime
export CCACHE_COMPILERCHECK := %compiler% --version
# Under the name c++, ccache does not recognize GCC, and compares the mtimes of precompiled headers.
export CXX
export CMAKE_CXX_COMPILER_LAUNCHER := ccache

.PHONY: build demo spark-job deb images java stack stack-down check test test-all python test-packages tools \
  release-tests sanitized-tests test-builds lint lint-alone unit unit-librdkafka system system-all soak test-hbase1 \
  test-hbase2 fuzz bench

build:
	tools/scripts/install-packages build
	cmake --preset release
	cmake --build build --target calllog

demo: build
	build/calllog demo

spark-job: java
	tools/stack/spark build

deb: build spark-job
	tools/scripts/install-packages package
	cd build && cpack

java:
	tools/scripts/install-packages stack
	tools/stack/stack fetch
	tools/bench/rivals/rival build

stack: java
	tools/stack/stack up

stack-down:
	tools/stack/stack down

check:
	$(PARALLEL_MAKE) release-tests tools
	$(UNIT_TESTS) build
	$(SYSTEM_TESTS) -m 'not java and not slow and not long'

test:
	$(PARALLEL_MAKE) unit spark-job
	$(PARALLEL_MAKE) lint system

test-all:
	$(PARALLEL_MAKE) unit-librdkafka spark-job
	$(PARALLEL_MAKE) lint-alone system-all

python:
	test -x $(VENV)/bin/$(PYTHON) || $(PYTHON) -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r tools/scripts/requirements.txt

test-packages:
	tools/scripts/install-packages build unit test

tools: python test-packages $(CACHE)/prometheus

# Installing the package would also start a server on every address.
$(CACHE)/prometheus: | test-packages
	mkdir -p $@.part && cd $@.part && apt-get download -qq prometheus $$(apt-cache pkgnames promtool)
	cd $@.part && for package in *.deb; do dpkg -x $$package . || exit; done
	mv $@.part $@

# The release in Debian 13, from the wheel of its Python client. That build has no Kerberos.
$(LIBRDKAFKA): | python
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-deps --only-binary=:all: --python-version=3.13 \
	  --upgrade --target=$@.part confluent-kafka==2.8.0
	cd $@.part && ln -sf confluent_kafka.libs/librdkafka-* librdkafka.so
	mv $@.part $@

release-tests:
	tools/scripts/install-packages build unit
	cmake --preset release -DCALLLOG_TESTS=ON && cmake --build build

sanitized-tests: release-tests
	cmake --preset asan && cmake --build build/asan
	cmake --preset tsan && cmake --build build/tsan

# No test starts while a compiler occupies the cores.
test-builds: sanitized-tests tools

lint: release-tests tools
	PATH="$(VENV)/bin:$$PATH" nice -n 19 tools/scripts/lint

lint-alone: lint
	git ls-files -z '*.cc' | nice -n 19 xargs -0 -n 1 -P "$$(nproc)" tools/scripts/tidy --alone

unit: test-builds
	$(UNIT_TESTS) build
	$(UNIT_TESTS) build/asan
	$(UNIT_TESTS) build/tsan --label-exclude '$(SINGLE_THREADED)'

unit-librdkafka: unit $(LIBRDKAFKA)
	LD_PRELOAD=$(LIBRDKAFKA)/librdkafka.so $(UNIT_TESTS) build --label-regex 'kafka|consumer|shipper'

system: test-builds spark-job
	$(SYSTEM_TESTS) -m 'not long'

system-all: test-builds spark-job $(LIBRDKAFKA)
	$(SYSTEM_TESTS)

# The targets below are too long for CI.

soak: tools java build
	$(PYTEST) -s tests/system/soak.py

images: tools java
	tools/scripts/install-packages images
	$(PYTEST) -s tests/system/images.py

test-hbase1: release-tests tools java
	PATH="$(VENV)/bin:$$PATH" tools/scripts/test-hbase1

test-hbase2: release-tests tools java
	for version in 2.4.18 2.5.8 2.6.1; do STACK_SERVER=hbase-$$version $(PYTEST) tests/system/test_rpc.py || exit; done

fuzz:
	tools/scripts/install-packages build unit
	cmake --preset fuzz && cmake --build build/fuzz --target calllog_fuzz calllog_rpc_fuzz
	mkdir -p build/fuzz/corpus build/fuzz/rpc-corpus
	cd build/fuzz && ./calllog_fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=1000 corpus ../../tests/fuzz/seeds
	cd build/fuzz && ./calllog_rpc_fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=1000 rpc-corpus

bench: tools spark-job build
	tools/scripts/install-packages bench
	for name in $(BENCH); do $(VENV)/bin/python -m tools.bench.$$name || exit; done
