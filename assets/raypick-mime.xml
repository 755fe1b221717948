<?xml version="1.0" encoding="UTF-8"?>
<!-- shared-mime-info has no PLY, and its older releases lack the others too. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/gltf+json">
    <comment>glTF model</comment>
    <glob pattern="*.gltf"/>
  </mime-type>
  <mime-type type="model/gltf-binary">
    <comment>glTF model</comment>
    <glob pattern="*.glb"/>
    <glob pattern="*.vrm"/>
  </mime-type>
  <mime-type type="model/obj">
    <comment>OBJ 3D model</comment>
    <glob pattern="*.obj"/>
  </mime-type>
  <mime-type type="model/stl">
    <comment>STL 3D model</comment>
    <glob pattern="*.stl"/>
  </mime-type>
  <mime-type type="application/vnd.ply">
    <comment>PLY 3D model</comment>
    <glob pattern="*.ply"/>
  </mime-type>
</mime-info>
