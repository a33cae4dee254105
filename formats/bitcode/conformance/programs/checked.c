// Functions whose addresses are taken, for control-flow integrity.
extern int outer(int);
int inner(int value) { return value; }
int (*choices[])(int) = {outer, inner};
int pick(int index) { return choices[index](index); }
