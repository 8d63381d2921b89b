# SPDX-License-Identifier: GPL-2.0

# $(call remember,TEXT): the recipe of a file that holds TEXT, and is touched only when that
# changes. What depends on the file is then rebuilt for a changed option.
quote	 = '$(subst ','\'',$(strip $(1)))'
remember = @mkdir -p $(@D); text=$(call quote,$(1)); \
	   printf '%s\n' "$$text" | cmp -s - $@ || printf '%s\n' "$$text" >$@
