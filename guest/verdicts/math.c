/* The two functions of the C library that lib/measure/advantage.c needs. */

double sqrt(double x);
double hypot(double x, double y);

double sqrt(double x)
{
    __asm__("sqrtsd %0, %0" : "+x"(x));
    return x;
}

/* Its arguments are parts of a probability, so the squares cannot overflow. */
double hypot(double x, double y)
{
    return sqrt(x * x + y * y);
}
