use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Every cell of a page, by look-up. The runs must say the same.
fn decoded(page: &PageBytes, kind: CellKind) -> Vec<u16> {
    let (mut values, mut data) = (Vec::new(), &page.data[..]);
    for &(cells, packing) in &page.blocks {
        assert_eq!(Packing::from_code(packing.code()), Some(packing));
        if let Packing::Constant(value) = packing {
            values.extend((0..cells).map(|_| value));
            continue;
        }
        let block = Block::decode(
            kind,
            packing,
            data.split_off(..packing.bytes()).unwrap(),
            cells,
        )
        .unwrap();
        let (mut looked_up, mut from_runs) = (Vec::new(), Vec::new());
        for cell in 0..cells {
            block.for_each_run(kind, cells, cell..cell + 1, |_, value| {
                looked_up.push(value)
            });
        }
        block.for_each_run(kind, cells, 0..cells, |run, value| {
            from_runs.extend(run.map(|_| value))
        });
        assert_eq!(looked_up, from_runs);
        values.extend(looked_up);
    }
    assert!(data.is_empty());
    values
}

/// Every cell of a stretch in fixed codes. Some look-ups must say the same.
fn decoded_from_codes(page: &PageBytes, coding: Coding, first_cell: u64) -> Vec<u16> {
    let blocks = match page.blocks[..] {
        [(_, Packing::Coded(blocks, _))] => blocks as usize,
        _ => return decoded(page, CellKind::Bounds),
    };
    let (list, mut data) = page
        .data
        .split_at(segments::FAMILY_BYTES + blocks * segments::LISTED_BLOCK_BYTES + 4);
    let mut values = Vec::new();
    let (&families, list) = checked_payload(list).unwrap().split_first_chunk().unwrap();
    for &[a, b, c, low, high] in list.as_chunks().0 {
        let cells = values.len() as u32..values.len() as u32 + u32::from_le_bytes([a, b, c, 0]);
        let bytes = data.split_off(..usize::from(u16::from_le_bytes([low, high])));
        let block = segments::CodedBlock::new(bytes.unwrap(), cells.clone(), families).unwrap();
        let read = block.for_each_run(coding, first_cell, cells.clone(), |run, value| {
            values.extend(run.map(|_| value))
        });
        read.unwrap();
        for cell in cells.step_by(97) {
            let mut found = Vec::new();
            block
                .for_each_run(coding, first_cell, cell..cell + 1, |_, value| {
                    found.push(value)
                })
                .unwrap();
            assert_eq!(found, [values[cell as usize]]);
        }
    }
    assert!(data.is_empty());
    values
}

/// Runs of values below `bound`, with a share of the cells made holes.
fn cells(bound: u16, longest_run: usize, holes: f32, seed: u64) -> Vec<u16> {
    let (mut random, mut cells) = (fastrand::Rng::with_seed(seed), Vec::new());
    for _ in 0..random.usize(1..=(100_000 / longest_run).clamp(3, 6000)) {
        let value = random.u16(..bound);
        cells.extend(
            (0..random.usize(1..=longest_run))
                .map(|_| if random.f32() < holes { HOLE } else { value }),
        );
    }
    cells
}

fn assert_keeps_stored_cells(cells: &[u16], decoded: &[u16]) {
    assert_eq!(cells.len(), decoded.len());
    assert_eq!(
        cells
            .iter()
            .zip(decoded)
            .position(|(&cell, &decoded)| cell != HOLE && cell != decoded),
        None
    );
}

fn run_lengths() -> impl Strategy<Value = usize> {
    prop::sample::select(&[1, 3, 64, 200, 9000, 400_000])
}

fn hole_shares() -> impl Strategy<Value = f32> {
    prop::sample::select(&[0.0, 0.5, 0.99, 1.0])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 120, ..ProptestConfig::default() })]

    #[test]
    fn values_and_bounds_survive_encoding(is_exact: bool, longest_run in run_lengths(), holes in hole_shares(), seed: u64) {
        let (kind, values) = if is_exact { (CellKind::Values, 3) } else { (CellKind::Bounds, 4) };
        let (cells, mut random) = (cells(values, longest_run, holes, seed), fastrand::Rng::with_seed(seed));
        let plane = |bit: &mut dyn FnMut(u16) -> bool| -> Vec<u64> {
            cells.chunks(64).map(|word| word.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(bit(cell)))).collect()
        };
        let stored = plane(&mut |cell| cell != HOLE);
        // What a hole holds must not matter.
        let wins = plane(&mut |cell| if cell == HOLE { random.bool() } else { cell >= 2 });
        let holds = plane(&mut |cell| if cell == HOLE { random.bool() } else { matches!(cell, 1 | 2) });
        let bits = CellBits { stored: &stored, wins: &wins, holds: &holds, cells: cells.len() as u32 };
        assert_keeps_stored_cells(&cells, &decoded(&Encoder::new().unwrap().encode_values(kind, &bits).unwrap(), kind));
        let (coding, first_cell) = (Coding::new(kind, [1, 32, 512, 4992][seed as usize % 4]), seed % 3 * STRETCH_CELLS);
        let page = Encoder::new().unwrap().encode_in_codes(coding, first_cell, &bits);
        assert_keeps_stored_cells(&cells, &decoded_from_codes(&page, coding, first_cell));
    }

    #[test]
    fn distances_survive_encoding(bound in prop::sample::select(&[1u16, 256, 257, 1023]), longest_run in run_lengths(), holes in hole_shares(), seed: u64) {
        let cells = cells(bound, longest_run, holes, seed);
        assert_keeps_stored_cells(&cells, &decoded(&Encoder::new().unwrap().encode_distances(&cells).unwrap(), CellKind::Distances));
    }

    #[test]
    fn content_that_does_not_cover_its_block_is_refused(content: Vec<u8>) {
        let bytes = [&content[..], &crc32fast::hash(&content).to_le_bytes()].concat();
        for kind in [CellKind::Values, CellKind::Bounds, CellKind::Distances] {
            prop_assert!(Block::decode(kind, Packing::Plain(bytes.len() as u32), &bytes, 4_000_001).is_err());
        }
    }

    #[test]
    fn codes_that_do_not_cover_their_block_are_refused(codes in prop::collection::vec(any::<u8>(), 0..20)) {
        let content = [&[1], &codes[..]].concat();
        let bytes = [&content[..], &crc32fast::hash(&content).to_le_bytes()].concat();
        let (coding, cells) = (Coding::new(CellKind::Values, 32), 0..4_000_001);
        let block = segments::CodedBlock::new(&bytes, cells.clone(), [0; 6]);
        prop_assert!(block.and_then(|block| block.for_each_run(coding, 0, cells, |_, _| ())).is_err());
    }

    #[test]
    fn numbers_survive_as_varints(number in 0..1u64 << 63, shift in 0..63u32) {
        let mut bytes = Vec::new();
        varint::push(&mut bytes, number >> shift);
        prop_assert_eq!(varint::take(&mut &bytes[..]), Some(number >> shift));
        prop_assert_eq!(varint::take(&mut &bytes[..bytes.len() - 1]), None);
    }
}
