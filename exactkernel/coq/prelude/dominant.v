(** * Gershgorin: squares plus a symmetric, diagonally dominant rest are positive semidefinite *)

Lemma sum_at n f i : (i < n)%nat -> sum n (fun j => if Nat.eqb i j then f j else 0) = f i.
Proof.
  induction n as [|n IH]; intros Hi; [lia|]. simpl. destruct (Nat.eqb_spec i n) as [->|].
  - rewrite (sum_ext n _ (fun _ => 0)), sum_zero; [ring|]. intros j Hj. destruct (Nat.eqb_spec n j); [lia | easy].
  - rewrite IH by lia. ring.
Qed.

Lemma psd_dominant n K : (forall i j, (i < n)%nat -> (j < n)%nat -> K i j = K j i) ->
  (forall i, (i < n)%nat -> sum n (fun j => Rabs (K i j)) <= 2 * K i i) -> psd n K.
Proof.
  intros Hsym Hrow. split; [assumption|]. intros a.
  set (lost i j := a i ^ 2 * Rabs (K i j)).
  set (kept i j := if Nat.eqb i j then 4 * a j ^ 2 * K j j else 0).
  assert (Hpairs : sum n (fun i => sum n (kept i))
    <= 2 * form n K a + sum n (fun i => sum n (lost i)) + sum n (fun i => sum n (fun j => lost j i))).
  { unfold form. rewrite sum_times, !sum_plus. apply sum_le; intros i Hi.
    rewrite sum_times, !sum_plus. apply sum_le; intros j Hj. unfold kept, lost. rewrite (Hsym j i Hj Hi).
    assert (0 <= (a i + a j) ^ 2 * (Rabs (K i j) + K i j) /\ 0 <= (a i - a j) ^ 2 * (Rabs (K i j) - K i j)) as [].
    { split; (apply Rmult_le_pos; [apply pow2_ge_0 | unfold Rabs; destruct Rcase_abs; lra]). }
    destruct (Nat.eqb_spec i j) as [->|]; [|lra].
    pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 (a j)) (Rle_abs (K j j))). lra. }
  rewrite <- (sum_swap n n lost) in Hpairs.
  enough (2 * sum n (fun i => sum n (lost i)) <= sum n (fun i => sum n (kept i))) by lra.
  rewrite sum_times. apply sum_le; intros i Hi. unfold kept, lost. rewrite sum_at, <- sum_times by assumption.
  pose proof (Rmult_le_compat_l _ _ _ (pow2_ge_0 (a i)) (Hrow i Hi)). lra.
Qed.

Lemma psd_near_squares n K terms : Forall (fun term => 0 <= fst term) terms ->
  (forall i j, (i < n)%nat -> (j < n)%nat -> K i j = K j i) ->
  (forall i, (i < n)%nat ->
     sum n (fun j => Rabs (K i j - squares terms i j)) <= 2 * (K i i - squares terms i i)) -> psd n K.
Proof.
  intros Hweights Hsym Hrow. pose proof (psd_squares terms n (fun i => i) Hweights) as Hsquares.
  apply psd_ext with (fun i j => squares terms i j + (K i j - squares terms i j)); [intros; ring|].
  apply psd_plus; [exact Hsquares|]. apply psd_dominant; [|exact Hrow].
  intros i j Hi Hj. f_equal; [auto | exact (proj1 Hsquares i j Hi Hj)].
Qed.
