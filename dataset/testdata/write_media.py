"""Writes the files in media/ with Pillow, tifffile and SciPy themselves.

As in write.py, every value follows from its index. A lossy file has a PNG beside it,
which holds what libjpeg makes of it. Run it from this folder.
"""
import io
import os
import struct

import numpy as np
import tifffile
from PIL import Image, ImageOps
from scipy.io import wavfile

os.chdir("media")


def ramp(shape, step, modulus):
    return (np.arange(np.prod(shape)) * step % modulus).reshape(shape)


grey = ramp((5, 7), 37, 256).astype("u1")
colour = ramp((5, 7, 3), 37, 256).astype("u1")

# Each is stored so that its tag turns it upright.
stored = {2: grey[:, ::-1], 3: grey[::-1, ::-1], 4: grey[::-1], 5: grey.T, 6: np.rot90(grey), 7: grey[::-1, ::-1].T, 8: np.rot90(grey, -1)}
for orientation, pixels in stored.items():
    exif = Image.Exif()
    exif[274] = orientation
    name = f"grey_turned{orientation}." + ("png", "webp", "tif")[orientation % 3]
    Image.fromarray(pixels).save(name, exif=exif, lossless=True, compression="tiff_lzw")
    assert (np.asarray(ImageOps.exif_transpose(Image.open(name)).convert("L")) == grey).all()

for compression in "tiff_lzw", "packbits", "tiff_adobe_deflate":
    Image.fromarray(grey).save(f"grey_{compression}.tif", compression=compression)
Image.fromarray(grey).save("grey_fill_order.tif", compression="tiff_lzw", tiffinfo={266: 2})
tifffile.imwrite("grey_big.tif", grey, bigtiff=True, byteorder=">")
tifffile.imwrite("grey_tiled.tif", grey, tile=(16, 16), compression="zlib", predictor=True)
tifffile.imwrite("grey_inverted.tif", ~grey, photometric="miniswhite")
with tifffile.TiffWriter("grey_thumbnail.tif") as f:
    f.write(grey[::2, ::2], subfiletype=1)
    f.write(grey)
tifffile.imwrite("colour_planes.tif", colour.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
Image.fromarray(colour).save("colour_lossless.webp", lossless=True)
for code in "i1 i2 i4 f2 f4 f8".split():
    tifffile.imwrite(f"signed_{code}.tif", (grey - 128.0).astype(code), byteorder="<>"[int(code[1]) > 2])
Image.fromarray((grey - 128.0).astype("f4")).save("signed_predicted.tif", compression="tiff_lzw", tiffinfo={317: 3})
tifffile.imwrite("stack.tif", ramp((2, 5, 7), 4099, 65536).astype("u2"), photometric="minisblack")
Image.fromarray(grey > 127).save("bits.pbm")
Image.fromarray(grey > 127).save("bits.bmp")
open("grey.pam", "wb").write(b"P7\nWIDTH 7\nHEIGHT 5\nDEPTH 1\nMAXVAL 255\nTUPLTYPE GRAYSCALE\nENDHDR\n" + grey.tobytes())


def bmp(name, bits, compression, rows, after_header, header=40):
    info = struct.pack("<IiiHHIIiiII", header, 7, 5, 1, bits, compression, len(rows), 0, 0, 0, 0) + after_header
    open(name, "wb").write(b"BM" + struct.pack("<IHHI", 14 + len(info) + len(rows), 0, 0, 14 + len(info)) + info + rows)
    return np.asarray(Image.open(name).convert("RGB"))


padded = np.dstack([colour[::-1, :, ::-1], np.zeros_like(grey)]).tobytes()
assert (bmp("colour_long_header.bmp", 32, 0, padded, bytes(84), 124) == colour).all()
runs = b"".join(b"".join(bytes([1, v]) for v in row) + b"\0\0" for row in grey[::-1]) + b"\0\1"
assert (bmp("grey_runs.bmp", 8, 1, runs, b"".join(bytes([v, v, v, 0]) for v in range(256)))[..., 0] == grey).all()
bmp("bits_16.bmp", 16, 0, np.pad(0x7FFF * (grey[::-1] > 127), ((0, 0), (0, 1))).astype("<u2").tobytes(), b"")

y, x = np.mgrid[:40, :56]
smooth = Image.fromarray(np.dstack([4 * x + 10, 5 * y + 20, 200 - x - 2 * y]).astype("u1"))


def lossy(name, data=None, **options):
    if data is None:
        smooth.save(name, **options)
    else:
        open(name, "wb").write(data)
    ImageOps.exif_transpose(Image.open(name)).save(name + ".png")


exif = Image.Exif()
exif[274] = 6
lossy("lossy_phone.jpg", exif=exif)
lossy("lossy_restarts.jpg", progressive=True, restart_marker_blocks=3)
lossy("lossy_jpeg.tif", compression="jpeg")
frame = io.BytesIO()
smooth.save(frame, "JPEG")
frame = frame.getvalue()
lossy("lossy_webcam.jpg", frame[:frame.index(b"\xff\xc4")] + frame[frame.index(b"\xff\xda"):])

steps = ramp((6, 2), 37, 256) - 128
wavfile.write("sound_u1.wav", 8000, (steps + 128).astype("u1"))
wavfile.write("sound_i2.wav", 8000, (steps << 8).astype("i2"))
wavfile.write("sound_i4.wav", 8000, (steps << 24).astype("i4"))
wavfile.write("sound_f4.wav", 8000, (steps / 128).astype("f4"))
wavfile.write("faster.wav", 16000, (steps / 128).astype("f4"))
np.savez("several.npz", x_train=ramp((2, 3), 1, 9), y_train=["a", "b"], x_test=[[7, 8, np.nan]])
