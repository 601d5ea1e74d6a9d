format=1
name=deeplake
base=zen4          # its exit path
depth=300
tags=guest,privilege
address_bits=30
footprint=b3^t0,b4^t1,0,b5
