use streamlanes_scenario::{Duration, Size};

#[test]
fn sizes_and_times_are_read_as_people_write_them() {
    for (text, bytes) in
        [("64 MB", 64 << 20), ("64mb", 64 << 20), (" 1.5 GiB ", 3 << 29), ("12 bytes", 12), ("0", 0)]
    {
        assert_eq!(text.parse(), Ok(Size(bytes)), "{text}");
    }
    for (text, nanoseconds) in [("2 ms", 2_000_000), ("0.5s", 500_000_000), ("3 us", 3000), ("3 µs", 3000)] {
        assert_eq!(text.parse(), Ok(Duration(nanoseconds)), "{text}");
    }
}

#[test]
fn a_bad_quantity_says_what_is_expected() {
    for text in ["", "64", "MB", "-1 MB", "1.2.3 KB", "2 ms", "1,5 MB"] {
        assert!(text.parse::<Size>().unwrap_err().contains("such as 64 MB"), "{text}");
    }
    assert_eq!("2 TB".parse::<Size>(), Err("“2 TB” is more than the limit of 1 TB".into()));
}

#[test]
fn printing_is_exact_and_rounding_is_short() {
    assert_eq!(Size(1536).to_string(), "1.5 KB");
    assert_eq!(Size(1_000_000).to_string(), "1000000 B");
    assert_eq!(Size(1_000_000).rounded(), "976.6 KB");
    assert_eq!(Duration(1_333_333).to_string(), "1333.333 µs");
    assert_eq!(Duration(1_333_333).rounded(), "1.33 ms");
}

#[test]
fn whatever_is_printed_reads_back_the_same() {
    crate::random::check((0..=1u64 << 20, 0..=20u32), |(count, shift)| {
        let value = count << shift;
        assert_eq!(Size(value).to_string().parse(), Ok(Size(value)));
        assert_eq!(Duration(value).to_string().parse(), Ok(Duration(value)));
    });
}
