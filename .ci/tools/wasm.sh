# A compiler and a linker for WebAssembly, an engine to run it, and modules from other toolchains.
apt-get install -y --no-install-recommends clang-22 lld-22
command -v npm > /dev/null || apt-get install -y --no-install-recommends nodejs npm

npm install --prefix "$TOOLS/npm" --ignore-scripts --no-audit --no-fund --save-exact \
    esbuild-wasm@0.28.2 @resvg/resvg-wasm@2.6.2 sql.js@1.17.0 @jsquash/webp@1.5.0 source-map@0.7.6
export OPCODEC_NODE_MODULES=$TOOLS/npm/node_modules
