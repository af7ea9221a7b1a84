@NullMarked
package dev.reins.cli.doctor;

import org.jspecify.annotations.NullMarked;
