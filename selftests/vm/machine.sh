# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153,SC2154
#
# The QEMU machine of selftests/vm/run, whose options and variables this uses.

BOOT_TIMEOUT=3600
machine=()	# the arguments of QEMU that a saved machine depends on

# The kernel unpacks archives that follow each other, and later files win.
make_initramfs()
{
	install -D "$TOP/selftests/vm/init" "$work/init/init"
	pack "$work/init" | cat "${archives[@]}" - "$@" >"$work/initramfs"
}

describe_machine()
{
	local userland

	userland=$(guest_userland "$SYSROOT")
	archives=("$userland/base.cpio" ${tools:+"$userland/tools.cpio"} "$KERNEL_DIR/modules.cpio")
	[[ -z $perf ]] || archives+=("$(guest_perf)/perf.cpio")
	cpu=${cpu:-$CPU}
	# On the host's clock, a Pi that is held up can miss its timer, and then sleeps on.
	if [[ $icount || $MACHINE == raspi0 ]]; then
		machine+=(-icount "shift=0,sleep=off")
		# The ARM timer would otherwise tick once in 16 instructions.
		[[ $MACHINE != virt* ]] || cpu+=,cntfrq=1000000000
	else
		# The guest's clock goes on while a busy host holds it up, which is no lock-up.
		kernel_args=(watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=300 "${kernel_args[@]}")
	fi
	if [[ $VIRTIO ]]; then
		machine+=(-m "$memory" -device "virtio-serial-$VIRTIO"
			-device "virtserialport,chardev=out,nr=1"
			-device "virtserialport,chardev=err,nr=2"
			-device "virtserialport,chardev=in,nr=3")
	else
		machine+=(-serial chardev:out -dtb "$KERNEL_DIR/dtb")
		kernel_args+=(initcall_blacklist=bcm2835_pm_driver_init)
	fi
	# Without norandmaps, QEMU translates the C library anew for every process.
	kernel_args=("console=$CONSOLE" loglevel=5 oops=panic panic=-1 softlockup_panic=1
		cryptomgr.notests initcall_blacklist=jent_mod_init printk.devkmsg=on norandmaps
		"${kernel_args[@]}")
	machine+=(-M "$MACHINE" -cpu "$cpu" -smp "$cpus" -kernel "$KERNEL_DIR/image"
		-append "${kernel_args[*]}")
}

# exec_qemu TIMEOUT QEMU ARGUMENT...: become QEMU. Descriptor 3 makes the console's
# reader finish even if QEMU never starts.
exec_qemu()
{
	exec timeout --foreground "$@" -nodefaults -display none -nic none -no-reboot \
		-serial "file:$work/console" -chardev "pipe,id=in,path=$work/in" "${machine[@]}" \
		3>"$work/console"
}

# read_console REGEX: copy the kernel's messages, until one matches or QEMU ends.
read_console()
{
	sed -E "s/\r//g; /$1/q" "$work/console"
}

# Commands for QEMU's monitor.
save_when_ready()
{
	read_console 'vm: ready' >console
	printf '%s\n' 'migrate_set_parameter max-bandwidth 10G' 'migrate "exec:cat >state"' \
		'info migrate' quit
}

# Booting costs more than most commands do, so each machine boots once, and is
# saved as it waits for a payload.
save_machine()
{
	make_initramfs
	save_when_ready | exec_qemu "$BOOT_TIMEOUT" "$QEMU" -initrd "$work/initramfs" -monitor stdio \
		-chardev null,id=out -chardev null,id=err >monitor || true
	cat console
	grep 'status: completed' monitor
	grep 'vm: ready' console
}

prepare_machine()
{
	local recipe saved

	mkfifo "$work"/{console,in.in,in.out}
	touch "$work"/{out,err}
	if [[ $VIRTIO && -z $cold ]]; then
		recipe="${machine[*]} $(stat -c '%n %Y' "${archives[@]}" "$(command -v "$QEMU")")"
		saved=$(cached "saved-$TARGET" "$recipe $(<"$TOP/selftests/vm/init")" save_machine)
		qemu_args+=(-incoming fd:5)
		exec 5<"$saved/state"
	else
		make_initramfs "$work/payload"
		: >"$work/payload"
		qemu_args+=(-initrd "$work/initramfs")
	fi
}
