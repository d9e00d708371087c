//! Cycles and nanoseconds, at 1.5 cycles to the nanosecond.

use crate::{costs, ideal_costs};
use streamlanes_model::UNIT;

#[test]
fn the_time_of_a_cycle_is_the_first_at_which_it_has_come() {
    let costs = costs();
    assert_eq!(costs.time_of(1_500), 1_000);
    for cycle in 1..100 {
        let time = costs.time_of(cycle);
        assert!(costs.cycle_at(time) >= cycle);
        assert!(costs.cycle_at(time - 1) < cycle);
    }
}

#[test]
fn ideal_units_hide_the_few_cycles_that_a_spin_adds() {
    assert_eq!(costs().wake_time(1_500_030), UNIT + 20);
    assert_eq!(ideal_costs().wake_time(1_500_030), UNIT);
}
