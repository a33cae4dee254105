# SPIRV-Tools and the grammar come from conda-forge, as Debian's are older than today's grammar.
spirv=$TOOLS/spirv
if [ ! -d "$spirv" ]; then
    micromamba create -y -q -p "$spirv" -c conda-forge spirv-tools=2026.2 spirv-headers=1.4.350.0
fi

# Installing libclc-15 would remove libclc-22, so it is only unpacked.
(cd "$TOOLS" && apt-get download -qq libclc-15 && dpkg-deb -x libclc-15_*.deb libclc-15)

cc -O2 -o "$TOOLS/spv_parse" "$OPCODEC_CORPUS/spirv/baseline/spv_parse.c" \
    -I"$spirv/include" -L"$spirv/lib" -Wl,-rpath,"$spirv/lib" -lSPIRV-Tools-shared

export PATH=$spirv/bin:$PATH
export OPCODEC_SPIRV_GRAMMAR=$spirv/include/spirv/unified1
export OPCODEC_LIBCLC_15=$TOOLS/libclc-15/usr/lib/clc
export OPCODEC_SPV_PARSE=$TOOLS/spv_parse
