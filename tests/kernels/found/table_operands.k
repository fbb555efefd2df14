// case: n=5
// A Fortran compiler knows a table's elements, and refuses what they would make undefined, even where it never runs.
typedef struct { int count; double scale; } Setting;
static const int table[4] = { 0, 70, -3 };
static const Setting settings[2] = { { 0, 0 }, { 9, 2 } };

kernel void table_operands(int n, in int x[n], out int y[n][6], out double z[n])
{
    parallel for (int i = 0; i < n; i++) {
        int own[4] = { x[i], 1, 2, 3 };
        y[i][0] = table[0] ? x[i] % table[0] : 1;
        y[i][1] = table[3] ? table[1] / table[3] : 2;
        y[i][2] = table[1] < 32 ? x[i] << table[1] : 3;
        y[i][3] = table[2] >= 0 ? x[i] >> table[2] : 4;
        y[i][4] = table[1] < 4 ? own[table[1]] : own[table[0]];
        y[i][5] = settings[0].count ? x[i] % settings[0].count : x[i] % settings[1].count;
        z[i] = settings[0].scale ? fmod(x[i], settings[0].scale) : 5;
    }
}
