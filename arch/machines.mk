# SPDX-License-Identifier: GPL-2.0
# For each folder here: what "uname -m" says on such a machine, and Debian's names for it.

machine_arm	:= arm%		armel armhf
machine_arm64	:= aarch64	arm64
machine_s390	:= s390x	s390x

ARCHES		:= $(sort $(patsubst machine_%,%,$(filter machine_%,$(.VARIABLES))))
uname_of	= $(firstword $(machine_$(1)))
arch_of		= $(strip $(foreach a,$(ARCHES),$(if $(filter $(call uname_of,$a),$(1)),$a)))
HOST_ARCH	:= $(call arch_of,$(shell uname -m))
