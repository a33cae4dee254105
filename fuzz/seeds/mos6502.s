SIZE = 2 * (end - table) >> 1
.macro bump at, by=1
.local done
.repeat by, i
    inc at+i
.endrepeat
    bne done
done:
.endmacro
.org $200
top: ldx #<SIZE
@next: lda a:table,x
    bump $20, 2
.ifndef top
.elseif 1
:   jmp (:- + 1)
.endif
    {size 3} sta $10
    .align 4, 0
table: .byte "a", 'b', %101
    .word *, >top
    .res 2
end: .assert end > top, "wrong"
