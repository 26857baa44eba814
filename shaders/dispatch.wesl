// Each side of a dispatch is limited, so many workgroups are laid out in rows. The last row may
// have some to spare. Twin: `gpu/commands.rs`.
//
// `num_workgroups` is not used: in an indirect dispatch on Direct3D 12, wgpu leaves it at zero.

import package::constants::GROUPS_IN_ROW;

fn group_number(group: vec3<u32>) -> u32 {
    return group.y * GROUPS_IN_ROW + group.x;
}

fn dispatch_size(groups: u32) -> vec3<u32> {
    return vec3(min(groups, GROUPS_IN_ROW), (groups + GROUPS_IN_ROW - 1u) / GROUPS_IN_ROW, 1u);
}
