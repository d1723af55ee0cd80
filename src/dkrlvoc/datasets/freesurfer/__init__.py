"""`kind: freesurfer`."""
