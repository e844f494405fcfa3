# The targets that people call. mk/build.mk compiles; each other file in mk/ adds the targets of one job.
VERSION := 1.0.0
JOBS ?= $(shell nproc)
PYTHON := /usr/bin/python3
export PYTHONDONTWRITEBYTECODE := 1

# $(call build,VARIANT,TARGETS)
build = $(MAKE) --no-print-directory -j$(JOBS) -f mk/build.mk VERSION=$(VERSION) VARIANT=$(1) $(2)

.PHONY: all clean
all:
	@scripts/need-packages build
	@+$(call build,release,build/odsrecon)

clean:
	rm -rf build

include $(filter-out mk/build.mk,$(wildcard mk/*.mk))
