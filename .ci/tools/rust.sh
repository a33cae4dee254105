# The oldest Rust that we support, with the source that a bare-metal `core` is built from.
export OPCODEC_OLDEST_RUST=$TOOLS/rust
if [ ! -d "$OPCODEC_OLDEST_RUST" ]; then
    oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
    micromamba create -y -q -p "$OPCODEC_OLDEST_RUST" -c conda-forge --no-deps \
        "rust=$oldest" "rust-std-$(rustc --print host-tuple)=$oldest" "rust-src=$oldest"
fi
