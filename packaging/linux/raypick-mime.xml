<?xml version="1.0" encoding="UTF-8"?>
<!-- shared-mime-info lacks most of these, and its older releases all of them. -->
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
  <mime-type type="application/vnd.autodesk.fbx">
    <comment>FBX 3D model</comment>
    <glob pattern="*.fbx"/>
  </mime-type>
  <mime-type type="model/x-off">
    <comment>OFF 3D model</comment>
    <glob pattern="*.off"/>
  </mime-type>
  <mime-type type="model/3mf">
    <comment>3MF model</comment>
    <glob pattern="*.3mf"/>
  </mime-type>
  <mime-type type="application/vnd.las">
    <comment>LAS point cloud</comment>
    <glob pattern="*.las"/>
  </mime-type>
  <mime-type type="application/vnd.laszip">
    <comment>LAZ point cloud</comment>
    <glob pattern="*.laz"/>
  </mime-type>
  <mime-type type="model/e57">
    <comment>E57 point cloud</comment>
    <glob pattern="*.e57"/>
  </mime-type>
  <mime-type type="text/x-point-cloud">
    <comment>Point cloud as text</comment>
    <glob pattern="*.xyz"/>
    <glob pattern="*.pts"/>
  </mime-type>
</mime-info>
