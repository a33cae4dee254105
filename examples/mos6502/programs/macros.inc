; Work on pointers in the zero page.

.macro point pointer, address
        lda #<(address)
        sta pointer
        lda #>(address)
        sta pointer+1
.endmacro

.macro bump pointer
        .local done
        inc pointer
        bne done
        inc pointer+1
done:
.endmacro
