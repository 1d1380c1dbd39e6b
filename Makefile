# `make demo` and `make test` install what they lack. `make help` lists the rest.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
CFLAGS ?= -O2
CXXFLAGS ?= -O2

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
MAJOR := $(firstword $(subst ., ,$(VERSION)))
TARGET := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(TARGET)/release
# C and C++ programs, with links to the libraries under their sonames.
BIN := $(TARGET)/programs
LIBRARIES := libhalfcl libhalfcl_clblast

STRICT := -Wall -Wextra -Werror -pedantic -Iinclude
ifeq ($(shell uname -s),Darwin)
STRICT += -DCL_SILENCE_DEPRECATION -D_DARWIN_C_SOURCE
SHARED := dylib
VERSIONED := $(MAJOR).dylib
LINK := -L$(RELEASE) -Wl,-rpath,@loader_path -lhalfcl
OPENCL := -framework OpenCL
DIST := halfcl-$(VERSION)-macos-$(shell uname -m)
OWNED_BY_ROOT := --uid 0 --gid 0
else
SHARED := so
VERSIONED := so.$(MAJOR)
LINK := -L$(RELEASE) -Wl,-rpath,'$$ORIGIN' -Wl,--as-needed -lhalfcl -lm -ldl -pthread
OPENCL := -lOpenCL
DIST := halfcl-$(VERSION)-$(shell uname -m)
OWNED_BY_ROOT := --owner=0 --group=0
endif
HEADERS := $(wildcard include/*.h)
EXAMPLES := $(patsubst examples/%.c,$(BIN)/%,$(wildcard examples/*.c)) $(BIN)/gpt2
C_TESTS := $(patsubst tests/c/%.c,$(BIN)/test-%,$(filter-out tests/c/routines.c,$(wildcard tests/c/*.c)))
BENCH := $(BIN)/bench $(BIN)/limit.cl $(BIN)/plain.cl $(BIN)/first-call

.PHONY: help libraries demo examples example-gpt2 test-programs test test-drivers test-device test-slow bench \
	bench-programs headers install uninstall dist device-check gpu-programs check-gpus check-systems

help:
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile | expand -t 14

libraries: ## builds the libraries into target/release; needs no OpenCL
	$(CARGO) build --release --locked
	@mkdir -p $(BIN)
	@for name in $(LIBRARIES); do ln -sf ../release/$$name.$(SHARED) $(BIN)/$$name.$(VERSIONED); done

demo: ## runs axpy and amax on the default device
	@scripts/setup demo
	@$(MAKE) --no-print-directory $(BIN)/axpy_amax
	$(BIN)/axpy_amax

examples: $(EXAMPLES) ## builds the C examples into target/programs

PROMPT ?= The best thing about half precision is
GPT2 := $(TARGET)/gpt2
example-gpt2: ## fetches distilgpt2 and continues PROMPT with it
	@scripts/setup gpt2
	@$(MAKE) --no-print-directory $(BIN)/gpt2 $(GPT2)/installed
	$(GPT2)/bin/python examples/gpt2/export.py $(GPT2)/model.bin "$$PROMPT"
	$(BIN)/gpt2 $(GPT2)/model.bin 64
example-gpt2: export PROMPT := $(PROMPT)

$(GPT2)/installed:
	python3 -m venv $(GPT2)
	$(GPT2)/bin/pip install -q huggingface_hub numpy safetensors 'tokenizers<1'
	touch $@

test-programs: $(EXAMPLES) $(C_TESTS) $(BIN)/layer.so $(BIN)/devices.so $(BIN)/test-stand-in $(BIN)/test-by-dlopen \
	$(BIN)/precision-supported.so $(BIN)/with_opencl_hpp

test: ## tests the library, the stand-in and the Python package on the default device
	@scripts/setup test
	@$(MAKE) --no-print-directory -j2 test-programs
	PROFILES=own tests/run $(TARGET) device runtime cache & \
	tests/run $(TARGET) host exports scalars stand-in install python docs; status=$$?; wait $$! && exit $$status

test-drivers: ## tests both profiles on drivers with faults, and under Oclgrind
	@scripts/setup test
	@$(MAKE) --no-print-directory -j2 test-programs
	tests/run $(TARGET) runtime guest odd-drivers simulator

test-device: test-programs ## runs the tests that depend on the OpenCL runtime, in both profiles
	tests/run $(TARGET) device runtime

gpu-programs: $(BIN)/gpu-compile $(BIN)/gpu-warm_up $(BIN)/layer.so

check-gpus: ## runs on Mesa 22, 25 and 26, and holds the kernels to their budgets on every listed GPU; needs Debian 12
	@scripts/setup gpus
	@$(MAKE) --no-print-directory -j2 test-programs gpu-programs
	tests/run $(TARGET) mesa22 mesa25 mesa26
	UNITS=all scripts/with intel tests/run $(TARGET) units
	UNITS=all tests/run $(TARGET) unit-simulator unit-ptx
	python3 tests/gpu/budgets.py --all

check-systems: ## builds for Windows, macOS, Android and aarch64, and runs under Wine and QEMU; needs Debian 12
	@scripts/setup systems
	@scripts/with rust-cross true
	tests/run $(TARGET) arm-device & \
	tests/run $(TARGET) crates targets macos android msvc windows arm; status=$$?; wait $$! && exit $$status

test-slow: ## all 2^32 floats, all 2^32 pairs of halves, and sizes past 2^31; needs 10 GiB
	@scripts/setup demo
	$(CARGO) test --release --locked -- --ignored --test-threads 1

bench-programs: $(BENCH)

bench: ## times everything beside its limit and its peers, on each CPU runtime that is installed
	@scripts/setup bench
	@$(MAKE) --no-print-directory -j2 bench-programs
	bench/run $(TARGET)

headers: ## regenerates include/ and docs/routines.md from src/ffi
	HALFCL_UPDATE=1 $(CARGO) test --locked --test abi --test manual

install: ## installs under DESTDIR and PREFIX
	@scripts/setup install
	packaging/install add '$(abspath $(TARGET))' '$(DESTDIR)' '$(PREFIX)' '$(LIBDIR)' '$(INCLUDEDIR)'

uninstall: ## removes what install put there
	@scripts/setup install
	packaging/install remove '$(abspath $(TARGET))' '$(DESTDIR)' '$(PREFIX)' '$(LIBDIR)' '$(INCLUDEDIR)'

# The manual, with the sources that it links to.
MANUAL = README.md CHANGELOG.md $(wildcard LICENSE-*) docs examples \
	$(filter-out examples% include/%,$(sort $(shell grep -oh '\].\.\./[[:alnum:]_./-]*' docs/*.md | cut -c6-)))
dist: ## makes a tarball of what install installs, with the manual and the licences
	@scripts/setup install
	rm -rf $(TARGET)/$(DIST)
	packaging/install add '$(abspath $(TARGET))' '$(abspath $(TARGET))' /$(DIST) /$(DIST)/lib /$(DIST)/include
	tar --exclude=__pycache__ -cf - $(MANUAL) | tar -C $(TARGET)/$(DIST) -xf -
	packaging/notices >$(TARGET)/$(DIST)/THIRD-PARTY-NOTICES
	tar -C $(TARGET) $(OWNED_BY_ROOT) -czf $(TARGET)/$(DIST).tar.gz $(DIST)

CHECK := $(TARGET)/halfcl-check
device-check: ## makes a folder that checks and times the library on another machine's device
	@scripts/setup bench
	@$(MAKE) --no-print-directory -j2 bench-programs $(BIN)/test-hashes
	rm -rf $(CHECK) && mkdir -p $(CHECK)/loader
	cp -L $(BENCH) $(BIN)/test-hashes $(BIN)/*.so.$(MAJOR) bench/check bench/cublas.py $(CHECK)
	cp "$$(scripts/device-tests --release)" $(CHECK)/test-device
	cp -L "$$($(CC) -print-file-name=libOpenCL.so.1)" $(wildcard /usr/share/doc/ocl-icd-libopencl1/copyright) $(CHECK)/loader
	@du -sh $(CHECK)

$(BIN)/convert: examples/convert.c $(HEADERS) | libraries
	$(CC) -std=c99 $(CFLAGS) $(STRICT) $< -o $@ $(LINK)

$(BIN)/%: examples/%.c examples/check.h $(HEADERS) | libraries
	$(CC) -std=c99 $(CFLAGS) $(STRICT) $< -o $@ $(LINK) $(OPENCL)

$(BIN)/%: examples/%.cpp $(HEADERS) | libraries
	$(CXX) -std=c++11 $(CXXFLAGS) $(STRICT) $< -o $@ $(LINK) $(OPENCL)

$(BIN)/gpt2: examples/gpt2/gpt2.c examples/check.h $(HEADERS) | libraries
	$(CC) -std=c99 $(CFLAGS) $(STRICT) $< -o $@ $(LINK) $(OPENCL)

$(BIN)/routines.o: tests/c/routines.c $(wildcard tests/c/*.h) $(HEADERS) | libraries
	$(CC) -std=c11 $(CFLAGS) $(STRICT) -c $< -o $@

$(BIN)/test-%: tests/c/%.c $(BIN)/routines.o
	$(CC) -std=c11 $(CFLAGS) $(STRICT) $^ -o $@ $(LINK) -lOpenCL

# Not linked to halfcl, or it could not unload it.
$(BIN)/test-unload: tests/c/unload.c $(HEADERS) | libraries
	$(CC) -std=c11 $(CFLAGS) $(STRICT) $< -o $@ $(LINK) -lOpenCL

$(BIN)/gpu-%: tests/gpu/%.c examples/check.h $(HEADERS) | libraries
	$(CC) -std=c11 $(CFLAGS) $(STRICT) $< -o $@ $(LINK) -lOpenCL

$(BIN)/%.so: tests/preload/%.c tests/preload/units.h tests/c/layer.h | libraries
	$(CC) -std=c11 $(CFLAGS) $(STRICT) -shared -fPIC $< -o $@ -ldl -Wl,--no-as-needed -lOpenCL

$(BIN)/test-stand-in: tests/stand-in/stand_in.cpp | libraries
	$(CXX) -std=c++11 $(CXXFLAGS) $(STRICT) $< -o $@ $(LINK) -lhalfcl_clblast -lclblast -lOpenCL

$(BIN)/test-by-dlopen: tests/stand-in/by_dlopen.c $(BIN)/routines.o
	$(CC) -std=c11 $(CFLAGS) $(STRICT) $^ -o $@ $(LINK) -lOpenCL

$(BIN)/bench-%.o: bench/%.cpp bench/bench.hpp $(HEADERS) | libraries
	$(CXX) -std=c++20 $(CXXFLAGS) $(STRICT) -c $< -o $@

$(BIN)/bench: $(patsubst bench/%.cpp,$(BIN)/bench-%.o,$(wildcard bench/*.cpp))
	$(CXX) $^ -o $@ $(LINK) -lOpenCL

$(BIN)/first-call: bench/first_call.c $(HEADERS) | libraries
	$(CC) -std=c11 $(CFLAGS) $(STRICT) $< -o $@ $(LINK) -lOpenCL

$(BIN)/%.cl: bench/%.cl | libraries
	cp $< $@
