"""Line diffs: computing them and showing them."""
