top: Gather [[1 + 0x4], [2 + -0x10]]
    Data "a\{300}\n"
    Real -1.5e3, true
    Wide 18_446_744_073_709_551_615
    Table [top, end]
    Jump end ; a comment
    .units 0x03, 0x80, 0x00
end: Jump top
