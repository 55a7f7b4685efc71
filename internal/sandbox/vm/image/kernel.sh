# Runs once the packages are installed, with the new root as $1. It leaves the
# kernel and the initramfs's files in /boot. The kernel's package is unpacked,
# not installed, since it would bring the tools that boot a whole computer.
set -eu
export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"
root=$1 work=$1/tmp/kernel initramfs=$1/boot/initramfs
mkdir -p "$work" "$initramfs/modules" "$initramfs/lib64" "$initramfs/lib"
cd "$work"
apt-get -qq -o APT::Sandbox::User=root download "$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/^ *Depends: \(linux-image-\)/\1/p')"
dpkg-deb -x ./*.deb .

# Firecracker boots only the ELF file inside a bzImage. The header says where
# that is, and its last four bytes are a length.
field() { od -An -t "u$2" -j "$1" -N "$2" boot/vmlinuz-*; }
start=$((($(field 497 1) + 1) * 512 + $(field 584 4)))
tail -c "+$((start + 1))" boot/vmlinuz-* | head -c "$(($(field 588 4) - 4))" | chroot "$root" zstd -d >"$root/boot/vmlinux"

# The guest loads these in the order of their names.
order=10
for module in virtio_mmio virtio_blk squashfs overlay vsock vmw_vsock_virtio_transport_common vmw_vsock_virtio_transport; do
  chroot "$root" xz -d <"$(find . -name "$module.ko.xz")" >"$initramfs/modules/$order-$module.ko"
  order=$((order + 1))
done

# A binary that was built with cgo needs these before it can mount the root.
cd "$root/usr/lib/x86_64-linux-gnu"
cp ld-linux-x86-64.so.2 "$initramfs/lib64"
cp libc.so.6 libm.so.6 libpthread.so.0 libresolv.so.2 "$initramfs/lib"
rm -r "$work"
