// Expected (51, 102, 153), from the last of 200 `else if` branches.
#define ONE(n) if (index == n) { colour.b = float(n) / 1000.0; } else
#define FIVE(n) ONE(n) ONE(n + 1) ONE(n + 2) ONE(n + 3) ONE(n + 4)
#define TWENTY_FIVE(n) FIVE(n) FIVE(n + 5) FIVE(n + 10) FIVE(n + 15) FIVE(n + 20)
#define HUNDRED(n) TWENTY_FIVE(n) TWENTY_FIVE(n + 25) TWENTY_FIVE(n + 50) TWENTY_FIVE(n + 75)

void mainImage(out vec4 colour, in vec2 frag) {
    int index = 597 + int(frag.x);
    colour = vec4(0.2, 0.4, 0.0, 1.0);
    HUNDRED(401) HUNDRED(501) colour = vec4(1.0);
}
