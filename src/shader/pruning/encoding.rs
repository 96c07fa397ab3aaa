//! The layout of the tables that `engine/pruning.wgsl` reads.

use super::{
    graph::NodeId,
    grid::Grid,
    kinds::ShapeKinds,
    tree::{SceneTree, TreeNode},
};
use crate::shader::SceneTable;

/// WebGL2 guarantees textures of 2,048 texels a side.
const MAX_ROW_COUNT: usize = 2047;
const MAX_INSTRUCTION_TEXELS: usize = 64;
/// What the header's fields can hold: the kinds of each stage, and the operators.
const MAX_KIND_COUNTS: [usize; 3] = [128, 128, 64];
const MAX_OPERATOR_COUNT: usize = 31;
const SWAP_FLAG: u32 = 1 << 27;
const CONTINUE_FLAG: u32 = 1 << 28;

/// The numbers of a blend in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BlendValues {
    pub width: f32,
    pub scale: f32,
}

/// The indices of the words of an instruction. The header is word 0.
#[derive(Debug)]
pub(super) struct InstructionLayout {
    /// The code of the operators that the tree uses, sorted.
    pub operators: Vec<String>,
    pub width_word: Option<usize>,
    /// `None` if every blend has the scale 1.
    pub scale_word: Option<usize>,
    modifier_start: usize,
    transform_start: usize,
    pub texel_count: usize,
    /// The number of texels at the start of the table that hold the parameters of the prelude.
    prelude_texel_count: usize,
}

/// A shape, a blend of two earlier results, or a shape and its blend, as indices of tree nodes.
#[derive(Clone, Copy)]
pub(super) struct Instruction {
    node: u16,
    fused_blend: Option<u16>,
    is_last: bool,
}

impl InstructionLayout {
    /// Returns `None` if the scene exceeds what an instruction can hold.
    pub fn new(tree: &SceneTree, kinds: &ShapeKinds, has_scales: bool) -> Option<Self> {
        let mut operators: Vec<_> = tree.iter_blends().map(|blend| &tree.operators[blend.operator].code).collect();
        operators.sort();
        operators.dedup();
        let width_word = tree.iter_blends().any(|blend| blend.width.is_some()).then_some(1);
        let scale_word = has_scales.then_some(1 + width_word.unwrap_or(0));
        let modifier_start = 1 + scale_word.or(width_word).unwrap_or(0);
        let transform_start = modifier_start + kinds.stages[2].parameter_count;
        let word_counts =
            kinds.records.iter().map(|[(_, transform), (_, primitive), _]| transform.len() + primitive.len());
        let texel_count = (transform_start + word_counts.max()?).div_ceil(4);
        let prelude_texel_count = kinds.prelude.parameters.len().div_ceil(4).next_multiple_of(texel_count);
        let fits = operators.len() <= MAX_OPERATOR_COUNT
            && kinds.stages.iter().zip(MAX_KIND_COUNTS).all(|(stage, max_count)| stage.kinds.len() <= max_count)
            && texel_count.max(prelude_texel_count / 16) <= MAX_INSTRUCTION_TEXELS;
        let operators = operators.into_iter().cloned().collect();
        fits.then_some(Self {
            operators,
            width_word,
            scale_word,
            modifier_start,
            transform_start,
            texel_count,
            prelude_texel_count,
        })
    }

    /// Returns the word of the parameter `index` of a stage. The transform's and the primitive's grow toward each other.
    pub fn locate_parameter(&self, stage_index: usize, index: usize) -> usize {
        [self.transform_start + index, 4 * self.texel_count - 1 - index, self.modifier_start + index][stage_index]
    }

    fn count_instructions_per_row(&self) -> usize {
        SceneTable::Instructions.get_width() / self.texel_count
    }

    /// Returns the row and the first texel in it of the instruction `index`.
    fn locate_instruction(&self, index: usize) -> (usize, usize) {
        let (slot, slot_count) =
            (index + self.prelude_texel_count / self.texel_count, self.count_instructions_per_row());
        (slot / slot_count, slot % slot_count * self.texel_count)
    }

    /// Returns the table of the cells, and the instructions that it addresses.
    pub fn link_grid(&self, tree: &SceneTree, grid: &Grid) -> (Vec<u32>, Vec<Instruction>) {
        let is_blend = |node: u16| matches!(tree.nodes[usize::from(node)], TreeNode::Blend(_));
        let (mut instructions, mut addresses) = (Vec::new(), vec![None; grid.lists.len()]);
        let mut link_list = |list_index: u32| {
            if let Some(address) = addresses[list_index as usize] {
                return address;
            }
            let list = &grid.lists[list_index as usize];
            // The whole tree is linked first, and is valid in any cell.
            if let (Some(address), MAX_ROW_COUNT..) =
                (addresses[0], self.locate_instruction(instructions.len() + list.len()).0)
            {
                return address;
            }
            let (row, texel) = self.locate_instruction(instructions.len());
            let mut nodes = list.iter().copied().peekable();
            while let Some(node) = nodes.next() {
                let fused_blend = nodes.next_if(|&next| !is_blend(node) && is_blend(next));
                instructions.push(Instruction { node, fused_blend, is_last: nodes.peek().is_none() });
            }
            *addresses[list_index as usize].insert((row << 16 | texel) as u32)
        };
        link_list(0);
        let cells = grid.cells.iter().map(|&list_index| link_list(list_index)).collect();
        (cells, instructions)
    }

    /// Returns the words of each tree node's instruction, and then those of the prelude. `blends` is in the order of the
    /// tree's.
    pub fn encode_nodes(
        &self,
        tree: &SceneTree,
        kinds: &ShapeKinds,
        blends: &[BlendValues],
        get_bits: impl Fn(NodeId) -> u32,
    ) -> Option<Vec<u32>> {
        let encode_kinds =
            |[transform, primitive, modifier]: [usize; 3]| (transform | primitive << 7 | modifier << 14) as u32;
        let (mut records, mut blends) = (kinds.records.iter(), blends.iter());
        let mut all_words = vec![0; 4 * self.texel_count * tree.nodes.len()];
        for (node, words) in tree.nodes.iter().zip(all_words.chunks_mut(4 * self.texel_count)) {
            let BlendValues { width, scale } = match node {
                TreeNode::Shape(shape) => {
                    let record = records.next()?;
                    words[0] =
                        encode_kinds(record.each_ref().map(|(kind, _)| *kind)) | (shape.subtrees.len() as u32) << 25;
                    for (stage_index, (_, parameters)) in record.iter().enumerate() {
                        for (index, &id) in parameters.iter().enumerate() {
                            words[self.locate_parameter(stage_index, index)] = get_bits(id);
                        }
                    }
                    BlendValues { width: 0.0, scale: 1.0 }
                }
                TreeNode::Blend(blend) => {
                    let operator = self.operators.binary_search(&tree.operators[blend.operator].code).ok()? as u32;
                    let swap_flag = if blend.is_swapped { SWAP_FLAG } else { 0 };
                    words[0] = encode_kinds(kinds.subtree_kinds) | (operator + 1) << 20 | 1 << 25 | swap_flag;
                    *blends.next()?
                }
            };
            for (word, value) in [(self.width_word, width), (self.scale_word, scale)] {
                word.into_iter().for_each(|word| words[word] = value.to_bits());
            }
        }
        all_words.extend(kinds.prelude.parameters.iter().copied().map(get_bits));
        Some(all_words)
    }

    /// Returns the table of `instructions`, given the result of [`Self::encode_nodes`] for a tree of `node_count` nodes.
    pub fn encode_instructions(&self, instructions: &[Instruction], node_words: &[u32], node_count: usize) -> Vec<u32> {
        const BLEND_FIELDS: u32 = 31 << 20 | SWAP_FLAG;
        let (word_count, row_words) = (4 * self.texel_count, 4 * SceneTable::Instructions.get_width());
        let get_node_words = |node: u16| &node_words[usize::from(node) * word_count..][..word_count];
        // An odd height above 1 spares Mesa's CPU drivers a recompile when the height changes.
        let row_count = (self.locate_instruction(instructions.len()).0 + 1).max(3) | 1;
        let mut table = vec![0; row_count * row_words];
        let prelude_words = &node_words[node_count * word_count..];
        table[..prelude_words.len()].copy_from_slice(prelude_words);
        let slots = table.chunks_mut(row_words).flat_map(|row| row.chunks_exact_mut(word_count));
        for (instruction, words) in instructions.iter().zip(slots.skip(self.prelude_texel_count / self.texel_count)) {
            words.copy_from_slice(get_node_words(instruction.node));
            words[0] |= if instruction.is_last { 0 } else { CONTINUE_FLAG };
            if let Some(blend_words) = instruction.fused_blend.map(get_node_words) {
                words[0] |= blend_words[0] & BLEND_FIELDS;
                words[1..self.modifier_start].copy_from_slice(&blend_words[1..self.modifier_start]);
            }
        }
        table
    }
}
