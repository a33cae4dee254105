; Sorts a table of bytes, and copies it to the screen after a title.

        .include "macros.inc"

SCREEN  = $0400
source  = $10                   ; two pointers in the zero page
target  = source + 2

        .org $8000

reset:  ldx #$ff
        txs
        jsr sort
        point source, title
        point target, SCREEN + 2 * 40
        ldy #0
copy:   lda (source),y
        sta (target),y
        bump source
        bump target
        inc copied              ; defined below, so it takes two bytes
        lda copied
        cmp #table_end - title
        bne copy
        jmp *

; Swaps neighbours until a pass swaps none.
sort:   ldy #0
        ldx #table_end - table - 1
@pair:  lda table,x
        cmp table-1,x
        bcs :+
        pha
        lda table-1,x
        sta table,x
        pla
        sta table-1,x
        iny
:       dex
        bne @pair
        tya
        bne sort
        rts

title:  .byte "Sorted", ':', ' ' | $80
table:
        .repeat 8, index
        .byte <(index * 77 + 5) ^ %1010
        .endrepeat
table_end:

copied  = $14

        .res $8100 - 6 - *, $ea
        .word reset, reset, *
