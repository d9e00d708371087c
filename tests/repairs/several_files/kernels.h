#pragma once

void add_slowly(int *data, int amount);
