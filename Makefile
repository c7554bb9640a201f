# Short names for the usual jobs. CMake does the building; docs/building.md lists the variables.

BUILD = build
VENV = $(BUILD)/venv
PREFIX = /usr/local
JOBS = $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS =
BENCH_FLAGS =
FUZZ_SECONDS = 5
export IMAGE =

# CMake reads this for a new build folder only, so one made with another generator still works.
export CMAKE_GENERATOR ?= Ninja

CONFIGURE = cmake -S . -B "$(BUILD)" $(CMAKE_FLAGS)
CONFIGURE_TESTS = cmake -S . -B "$(BUILD)" -DANYTEX_TESTS=ON -DANYTEX_PYTHON=ON $(CMAKE_FLAGS) \
	-DANYTEX_TEST_PYTHON="$(abspath $(VENV))/bin/python"
COMPILE = cmake --build "$(BUILD)" --parallel $(JOBS)
CTEST = cd "$(BUILD)" && ANYTEX_CACHE="$$PWD/cache" \
	ctest --output-on-failure --no-tests=error --parallel $(JOBS)
LONG_TESTS = 'packaging|conformance_opencl$$|oclgrind|kernels_nvcc(_forms)?$$'
SANITIZE_FLAGS = -DANYTEX_SANITIZE=address,undefined -DANYTEX_CUDA=OFF -DANYTEX_PYTHON=OFF \
	-DANYTEX_AVX512=OFF -DANYTEX_BITCODE=OFF -DCMAKE_C_FLAGS_RELEASE=-O1
CLANG_FLAGS = -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DANYTEX_CUDA=OFF \
	-DANYTEX_BITCODE=OFF -DCMAKE_C_FLAGS_RELEASE=-O1
MINIMAL_FLAGS = -DANYTEX_FORMATS=OFF -DANYTEX_CUDA=OFF -DANYTEX_AVX512=OFF -DANYTEX_PYTHON=OFF \
	-DANYTEX_BITCODE=OFF

.PHONY: all demo test test-all lint bench install package clean
.PHONY: configure-tests test-slow test-sanitize test-minimal test-command test-arm test-install
.PHONY: docs test-docs test-glsl test-frameworks
.PHONY: configure-slow-tests test-long test-threads test-windows test-fuzz test-old-cuda
.PHONY: wheel test-wheel test-macos
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all:
	@scripts/require build
	@scripts/require formats
	@scripts/require bitcode
	$(CONFIGURE)
	$(COMPILE) --target anytex anytex_static anytex_cli anytex_demo

demo: all
	@"$(BUILD)/bin/anytex-demo" "$(BUILD)" $${IMAGE:+"$$IMAGE"}

configure-tests:
	@scripts/require build formats bitcode test
	@scripts/python-env "$(VENV)" tests/requirements.txt
	$(CONFIGURE_TESTS)

test: configure-tests
	$(COMPILE)
	$(CTEST) --label-exclude slow

test-all: test-slow test-long test-sanitize test-threads test-fuzz test-minimal test-arm \
	test-windows test-macos test-wheel test-old-cuda test-install test-glsl test-docs

configure-slow-tests: configure-tests
	@scripts/require test-all windows
	@scripts/python-env "$(VENV)" tests/slow-requirements.txt
	@scripts/python-env "$(VENV)" tests/frameworks/framework-requirements.txt
	@scripts/require-julia "$(abspath $(BUILD))"
	$(COMPILE)

test-slow: configure-slow-tests
	$(CTEST) --label-regex slow --exclude-regex $(LONG_TESTS)

test-long: configure-slow-tests
	$(CTEST) --label-regex slow --tests-regex $(LONG_TESTS)
	tests/python/check-oldest "$(BUILD)"

test-glsl: configure-tests
	@scripts/require shaders
	$(COMPILE) --target anytex anytex_cli anytex_python
	tests/glsl/run "$(BUILD)" "$(VENV)"

test-docs: docs
	tests/docs/run "$(BUILD)" "$(VENV)"

# alpaka, Kokkos, SYCL and HIP, wherever CMake finds them. docs/cpp-frameworks.md says how.
test-frameworks: configure-tests
	$(COMPILE) --target anytex
	tests/cpp_frameworks/run "$(BUILD)" "$(VENV)"

# These two hide OpenCL's drivers, which leak, and are slow to build programs.
test-sanitize test-minimal: export OCL_ICD_VENDORS = none

test-sanitize:
	+$(MAKE) test BUILD="$(BUILD)/sanitize" VENV="$(VENV)" \
		CMAKE_FLAGS='$(CMAKE_FLAGS) $(SANITIZE_FLAGS)'

# Clang builds these two, so that the library is held to both compilers.
test-threads:
	@scripts/require build test clang
	cmake -S . -B "$(BUILD)/threads" $(CMAKE_FLAGS) $(CLANG_FLAGS) -DANYTEX_SANITIZE=thread \
		-DANYTEX_CLI=OFF -DANYTEX_AVX512=OFF
	cmake --build "$(BUILD)/threads" --parallel $(JOBS) --target anytex_conformance
	cd "$(BUILD)/threads" && ctest --output-on-failure --no-tests=error --parallel $(JOBS) \
		--tests-regex '^conformance_threads'

test-fuzz:
	@scripts/require build formats clang
	cmake -S . -B "$(BUILD)/fuzz" $(CMAKE_FLAGS) $(CLANG_FLAGS) -DANYTEX_FUZZ=ON -DANYTEX_TESTS=OFF \
		-DANYTEX_SANITIZE=address,undefined,fuzzer-no-link -DANYTEX_SIMD=OFF
	cmake --build "$(BUILD)/fuzz" --parallel $(JOBS) --target fuzzers
	tests/fuzz/run "$(BUILD)/fuzz" $(FUZZ_SECONDS) $(JOBS)

# The library is that of the main build, which ccache has, so only the command is tested.
test-minimal:
	+$(MAKE) test-command BUILD="$(BUILD)/minimal" VENV="$(VENV)" \
		CMAKE_FLAGS='$(CMAKE_FLAGS) $(MINIMAL_FLAGS)'

test-command: configure-tests
	$(COMPILE) --target anytex_cli anytex_demo
	$(CTEST) --label-regex cli

test-arm:
	@scripts/require build arm
	@scripts/require-arm-cmocka "$(BUILD)/arm-cmocka"
	cmake -S . -B "$(BUILD)/arm" $(CMAKE_FLAGS) --toolchain cmake/aarch64.cmake -DANYTEX_CUDA=OFF \
		-DANYTEX_CLI=OFF -DCMAKE_C_FLAGS_RELEASE=-O1 -DCMAKE_FIND_ROOT_PATH="$(abspath $(BUILD))/arm-cmocka"
	cmake --build "$(BUILD)/arm" --parallel $(JOBS) --target anytex_conformance
	cd "$(BUILD)/arm" && ANYTEX_REQUIRE=neon \
		ctest --output-on-failure --no-tests=error --parallel $(JOBS) --tests-regex emulated

test-windows: export WINEPREFIX = $(abspath $(BUILD))/windows/wine
test-windows: export WINEDEBUG = -all
test-windows: export WINEDLLOVERRIDES = mscoree=;mshtml=;winemenubuilder.exe=
test-windows:
	@scripts/require build windows wine sources
	@scripts/source-library cmocka "$(BUILD)/windows/libraries" --toolchain "$(CURDIR)/cmake/mingw.cmake"
	cmake -S . -B "$(BUILD)/windows" $(CMAKE_FLAGS) --toolchain cmake/mingw.cmake -DANYTEX_CUDA=OFF \
		-DANYTEX_CLI=OFF -DANYTEX_TESTS=ON -DCMAKE_FIND_ROOT_PATH="$(abspath $(BUILD))/windows/libraries"
	cmake --build "$(BUILD)/windows" --parallel $(JOBS)
	wineboot
	cd "$(BUILD)/windows" && ANYTEX_REQUIRE=scalar \
		ctest --output-on-failure --no-tests=error --parallel $(JOBS) --tests-regex 'scalar|avx|dll'

test-macos:
	@scripts/require build python macos sources
	tests/packaging/macos "$(BUILD)/macos" $(JOBS) $(CMAKE_FLAGS)

test-wheel: wheel
	@scripts/require minimal-tree
	tests/packaging/wheel "$(BUILD)"
	tests/packaging/free-threaded "$(BUILD)/free-threaded"

test-old-cuda:
	@scripts/require build test
	tests/packaging/old-cuda "$(abspath $(BUILD))"

test-install: all
	@scripts/require test package test-install
	tests/packaging/check "$(BUILD)"

# clang-tidy needs the compile commands, and the files that the build generates.
lint: configure-tests
	@scripts/require lint windows
	@scripts/python-env "$(VENV)" scripts/lint-requirements.txt
	$(COMPILE)
	scripts/lint "$(BUILD)" "$(VENV)" $(JOBS)

bench:
	@scripts/require build formats bitcode test
	$(CONFIGURE) -DANYTEX_PYTHON=ON
	$(COMPILE) --target anytex anytex_cli anytex_python
	bench/run --build "$(BUILD)" $(BENCH_FLAGS)

docs: configure-tests
	$(COMPILE) --target anytex anytex_cli anytex_python
	scripts/docs "$(BUILD)" "$(VENV)"

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	@scripts/require formats package
	cpack --config "$(BUILD)/CPackConfig.cmake"

wheel:
	@scripts/require build clang python sources
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) scripts/wheel/build "$(BUILD)" $(CMAKE_FLAGS)

clean:
	@test ! -e "$(BUILD)" || { test ! -e "$(BUILD)/CMakeLists.txt" && \
		find "$(BUILD)" -maxdepth 2 -name CMakeCache.txt -o -name pyvenv.cfg | grep -q .; } || \
		{ echo "$(BUILD) is not a build folder; not removed" >&2; exit 1; }
	rm -rf "$(BUILD)"
